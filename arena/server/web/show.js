// Steps through the scenes of a final, and plays its games. The address holds the scene, for a reload.
const scenes = [...document.querySelectorAll(".scene")];
const MOVES_A_SECOND = [0.5, 1, 2, 4, 8, 16, 32];
const TRICK_BEATS = 2;
const show = { at: 0, speed: 3, isPaused: false, timer: 0, game: null, deal: 0, step: 0, seat: ALL_OPEN };

function showScene(at) {
  show.at = clamp(at, scenes.length - 1);
  history.replaceState(null, "", `#${show.at}`);
  scenes.forEach((scene, number) => { scene.hidden = number !== show.at; });
  const data = scenes[show.at].querySelector("script");
  const { game, cards, steps, result } = data ? JSON.parse(data.textContent) : {};
  Object.assign(show, { deal: 0, step: 0, isPaused: false, game: game && { ...game, result, deals: unpackDeals(numbersIn(cards), numbersIn(steps), game) } });
  byId("stage").hidden = byId("pace").hidden = !game;
  byId("publish").hidden = show.at < scenes.length - 1;
  drawGame();
  fitToScreen(1);
}

// Makes everything smaller until it fits, as long names and titles may need.
function fitToScreen(from = +document.documentElement.style.getPropertyValue("--scale")) {
  const screen = byId("show");
  for (let scale = from; scale > 0.3; scale *= 0.96) {
    document.documentElement.style.setProperty("--scale", scale);
    if (screen.scrollHeight <= screen.clientHeight && screen.scrollWidth <= screen.clientWidth) return;
  }
}

const isDealOver = () => show.step === show.game.deals[show.deal].steps.length - 1;
const isGameOver = () => isDealOver() && show.deal === show.game.deals.length - 1;

// Draws the game where it stands, and has the next move follow by itself.
function drawGame() {
  clearTimeout(show.timer);
  if (!show.game) return;
  const table = tableAt(show);
  drawTable(table, 0);
  byId("caption").replaceChildren(...(isGameOver() ? [...(show.game.fault ? [...resultNodes(show.game), ". "] : []), element("b", {}, show.game.result)] : captionOf(table)));
  byId("speed").textContent = `${counted(MOVES_A_SECOND[show.speed], "move")} a second`;
  byId("pause").textContent = show.isPaused ? "Go on" : "Pause";
  if (isGameOver()) fitToScreen();
  if (show.isPaused || isGameOver()) return;
  show.timer = setTimeout(() => {
    changeGame(isDealOver() ? { deal: show.deal + 1, step: 0 } : { step: show.step + 1 });
  }, (1000 / MOVES_A_SECOND[show.speed]) * (table.step.taker >= 0 ? TRICK_BEATS : 1));
}

function changeGame(changes) {
  Object.assign(show, changes);
  drawGame();
}

const changeSpeed = (by) => changeGame({ speed: clamp(show.speed + by, MOVES_A_SECOND.length - 1) });
const actions = {
  // In a game it goes to the end first, so that no result is passed over.
  on: () => (show.game && !isGameOver()
    ? changeGame({ deal: show.game.deals.length - 1, step: show.game.deals.at(-1).steps.length - 1 }) : showScene(show.at + 1)),
  back: () => showScene(show.at - 1),
  faster: () => changeSpeed(1),
  slower: () => changeSpeed(-1),
  pause: () => changeGame({ isPaused: !show.isPaused }),
  "last-deal": () => show.game && changeGame({ deal: show.game.deals.length - 1, step: 0 }),
  full: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen?.()),
};
// A presenter's remote control sends Page Up and Page Down.
const KEYS = {
  arrowright: "on", " ": "on", enter: "on", pagedown: "on", arrowleft: "back", pageup: "back",
  "+": "faster", "=": "faster", arrowup: "faster", "-": "slower", arrowdown: "slower", p: "pause", l: "last-deal", f: "full",
};

for (const [id, action] of Object.entries(actions)) {
  byId(id).onclick = (event) => {
    if (event.detail) byId(id).blur(); // or the next Space would press it again
    action();
  };
}
addEventListener("keydown", (event) => {
  const name = KEYS[event.key.toLowerCase()];
  const pressesControl = ["Enter", " "].includes(event.key) && event.target.closest("a, button");
  if (!name || pressesControl || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (!event.repeat) actions[name](); // a key that is held down would give the winner away
});
addEventListener("resize", () => fitToScreen(1));
// The form would lead to the organiser's page, which is not for the wall.
byId("publish").onsubmit = async (event) => {
  event.preventDefault();
  const form = event.target;
  const answer = await fetch(form.getAttribute("action"), { method: "POST", body: new FormData(form), redirect: "manual" }).catch(() => null);
  byId("publish").textContent = answer?.type === "opaqueredirect" ? "It is published." : "It was not published. Reload this page.";
};
showScene(Number.parseInt(location.hash.slice(1), 10) || 0);
