// The address is the page's only state. Controls change it, and the page is drawn from it.
const fieldsOf = (hash) => Object.fromEntries(new URLSearchParams(hash.slice(1)));
const isGiven = ([, value]) => value !== undefined && value !== null && value !== "";
const hrefOf = (fields) => `#${new URLSearchParams(Object.entries(fields).filter(isGiven))}`;
const numberOf = (text, fallback) => (/^\d+$/.test(text) ? +text : text === "last" ? Infinity : fallback);

let address = {};
const drawing = { draw: null, turn: 0, busy: false, timer: 0 };

// Calls `draw` now and whenever the address changes. It may wait for data, so it is told whether the
// reader has gone elsewhere meanwhile. It returns the element at which a new visit should begin.
function followAddress(draw) {
  drawing.draw = draw;
  history.scrollRestoration = "manual";
  const arrive = () => {
    address = fieldsOf(location.hash);
    redraw(history.state);
  };
  // hashchange would come too late: the old address could be stored over the new one by then.
  addEventListener("popstate", arrive);
  addEventListener("pageshow", (event) => event.persisted && arrive());
  addEventListener("scroll", () => {
    clearTimeout(drawing.timer);
    drawing.timer = setTimeout(rememberPlace, 200);
  });
  addEventListener("click", (event) => {
    const link = event.target.closest?.("a[href^='#']");
    if (!link || event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    goTo(fieldsOf(link.hash), { moves: true });
  });
  arrive();
}

function goTo(fields, { replace = false, moves = false } = {}) {
  if (!replace && hrefOf(fields) !== hrefOf(address)) {
    rememberPlace();
    history.pushState(null, "", hrefOf(fields));
  }
  setAddress(fields);
  return redraw(moves ? null : { stay: true });
}

// Changes the address without drawing, and with no step for Back.
function setAddress(fields) {
  address = fieldsOf(hrefOf(fields));
  store(history.state);
}

function rememberPlace() {
  clearTimeout(drawing.timer);
  if (!drawing.busy) store({ scroll: scrollY, focus: document.activeElement?.id });
}

function store(place) {
  try {
    history.replaceState(place, "", hrefOf(address).replace(/^#$/, location.href.split("#")[0]));
  } catch { /* Safari limits how often the address may change. */ }
}

async function redraw(place) {
  const turn = ++drawing.turn;
  const isStale = () => turn !== drawing.turn;
  drawing.busy = true;
  const start = await Promise.resolve(drawing.draw(isStale)).finally(() => { drawing.busy &&= isStale(); });
  if (isStale() || place?.stay) return;
  (place ? byId(place.focus) ?? start : start)?.focus({ preventScroll: true });
  if (place) scrollTo(0, place.scroll);
  else if (start && !start.matches("h1")) start.scrollIntoView({ block: start.matches("a") ? "center" : "start" });
  else scrollTo(0, 0);
}
