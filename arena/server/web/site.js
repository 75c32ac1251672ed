// What every page of the site does. Each works without it, but for refreshing itself.
(() => {
  const TIME_STYLES = {
    long: { weekday: "long", day: "numeric", month: "long", year: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" },
    short: { day: "numeric", month: "short", hour: "numeric", minute: "2-digit" },
    clock: { timeStyle: "medium" },
  };
  const [QUICK_MS, USUAL_MS, SLOW_MS] = [600, 4000, 30000];

  function showLocalTimes() {
    for (const time of document.querySelectorAll("time[data-style]")) {
      time.textContent = new Date(time.dateTime).toLocaleString([], TIME_STYLES[time.dataset.style]);
    }
  }

  // A part marked `data-live` is replaced when the server's page has changed there.
  const liveParts = (root) => [...root.querySelectorAll("[data-live]")];
  const textOf = (part) => part.innerHTML.replace(/csrfmiddlewaretoken" value="\w+"/g, "");
  const served = new Map(liveParts(document).map((part) => [part.id, textOf(part)]));

  async function refresh() {
    const response = await fetch(location.href, { cache: "no-store", headers: { "X-Refresh": "1" } });
    if (!response.ok && !response.redirected) return;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const part of liveParts(document)) {
      const next = fresh.getElementById(part.id);
      if (!next) return location.reload();
      part.dataset.live = next.dataset.live;
      if (textOf(next) === served.get(part.id)) continue;
      const chosen = part.querySelector("select")?.value;
      served.set(part.id, textOf(next));
      part.replaceChildren(...next.childNodes);
      for (const option of part.querySelectorAll("option")) if (option.value === chosen) option.selected = true;
    }
    followReadyLink();
    showLocalTimes();
  }

  // Saves a file that was asked for once it is ready, but not again on a later visit.
  function followReadyLink() {
    const link = document.querySelector("[data-follow]");
    if (!link || history.state?.followed) return;
    history.replaceState({ followed: true }, "");
    link.click();
  }

  const paces = () => liveParts(document.querySelector("main")).map((part) => part.dataset.live).filter((pace) => pace !== "ended");
  let timer = 0;

  async function refreshNow() {
    if (paces().length && !document.hidden) await refresh().catch(() => {});
    refreshSoon();
  }

  function refreshSoon() {
    clearTimeout(timer);
    const delays = paces().map((pace) => ({ quick: QUICK_MS, slow: SLOW_MS })[pace] ?? USUAL_MS);
    if (delays.length) timer = setTimeout(refreshNow, Math.min(...delays));
  }

  // The browser's Back shows a page as it was, and another tab may have changed things.
  addEventListener("pageshow", (event) => {
    if (event.persisted || performance.getEntriesByType("navigation")[0]?.type === "back_forward") refreshNow();
  });
  document.addEventListener("visibilitychange", refreshNow);
  addEventListener("submit", (event) => {
    const question = event.target.dataset.confirm;
    if (question && !confirm(question)) event.preventDefault();
  });
  addEventListener("change", ({ target }) => {
    const most = target.dataset?.mostMb;
    if (most) target.setCustomValidity(target.files[0]?.size > most * 2 ** 20 ? `An upload may have ${most} MB.` : "");
  });
  addEventListener("click", async (event) => {
    const { target } = event;
    // A double click's second half may land on the next page, where Pause has become Resume.
    if (event.detail > 1 && target.closest?.("form button")) event.preventDefault();
    if (target.matches?.("[data-back]") && document.referrer) {
      event.preventDefault();
      history.back();
    } else if (target.matches?.("[data-copy]")) {
      const field = target.previousElementSibling;
      field.select();
      // Only a secure page has `navigator.clipboard`.
      const copied = await navigator.clipboard?.writeText(field.value).then(() => true, () => false) || document.execCommand("copy");
      if (copied) target.textContent = "Copied";
    }
  });
  showLocalTimes();
  followReadyLink();
  refreshSoon();
})();
