// The tables are in the page already. This shows one of them, and the rows that a search finds.
const searchable = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function showLeaderboard(view) {
  const search = address.search ?? "";
  const words = searchable(search).split(/\s+/);
  if (byId("search").value !== search) byId("search").value = search;
  for (const panel of document.querySelectorAll("[data-view]")) panel.hidden = +panel.dataset.view !== view;
  for (const link of leaderboardLinks()) {
    const { entrant } = fieldsOf(link.hash);
    link.href = hrefOf({ variant: address.variant, entrant });
    link.closest("tr").hidden = !words.every((word) => searchable(link.textContent).includes(word));
  }
  byId("not-found").textContent = `No bot's name has “${search}” in it.`;
  byId("not-found").hidden = !search || leaderboardLinks(":not([hidden])").length > 0;
}

const leaderboardLinks = (rows = "") => document.querySelectorAll(`[data-view]:not([hidden]) tbody tr${rows} a`);

byId("search").oninput = (event) => goTo({ ...address, search: event.target.value }, { replace: true });
byId("search").onkeydown = (event) => event.key === "Enter" && leaderboardLinks(":not([hidden])")[0]?.click();
