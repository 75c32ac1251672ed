const byId = (id) => document.getElementById(id);
const thousands = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;
const clamp = (value, most) => Math.max(0, Math.min(value, most));

// Makes an element. Strings become text nodes, so no name or message is ever read as markup.
function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const nameNode = (name) => element("bdi", {}, name);

// Marks a control as having nothing to do. `disabled` would drop the keyboard's focus.
const setIdle = (id, idle) => byId(id).setAttribute("aria-disabled", idle);

// Returns a verb for a seat. A game's `you` is the seat of the person who played it, if any.
const verbFor = (game, seat, verb) => (game.you === seat ? verb : `${verb}s`);

// Says how a game ended. Its `winner` is a seat, or null for a draw.
function resultNodes({ players, winner, fault, you }) {
  if (fault) return [nameNode(players[1 - winner]), ` forfeits: ${fault.kind}`];
  return winner === null ? ["Drawn"] : [nameNode(players[winner]), ` ${verbFor({ you }, winner, "win")}`];
}

// A record is a bot's `wins`, `losses`, `draws` and `margin` against another.
const gamesOf = ({ wins, losses, draws }) => wins + losses + draws;
const shareOf = (record) => (record.wins + record.draws / 2) / gamesOf(record);
const marginText = ({ margin }) => (margin === null ? "–" : (margin > 0 ? "+" : "") + margin.toFixed(2));

// Returns the share won in percent. Halves round away from 50, so a match's two cells add up to 100.
function percentOf(record) {
  const lead = shareOf(record) - 0.5;
  return 50 + Math.sign(lead) * Math.round(100 * Math.abs(lead) + 1e-9);
}

function shareColour(record) {
  const lead = shareOf(record) - 0.5;
  const colour = `var(--${lead >= 0 ? "above" : "below"}) ${Math.round(Math.abs(lead) * 170)}%`;
  return `background:color-mix(in srgb,${colour},var(--paper))`;
}

// Fills a select from pairs of text and value. An unchanged one is left alone, since it may be open.
function setOptions(id, options) {
  const present = [...byId(id).options].map((option) => [option.textContent, option.value]);
  if (JSON.stringify(present) !== JSON.stringify(options)) byId(id).replaceChildren(...options.map((one) => new Option(...one)));
}
