// Asks the server for JSON. An error has a sentence for the reader, and the answer's `status`, if any.
const PATIENCE_MS = 30000;

async function askServer(path, form) {
  const body = form && new FormData();
  for (const [name, value] of Object.entries(form ?? {})) body.append(name, value);
  // So that a tab that is closing still saves. Browsers allow that only for a small request.
  const keepalive = document.hidden && form?.file?.size < 50000;
  const response = await fetch(path, { method: form ? "POST" : "GET", body, keepalive, cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MS) })
    .catch(() => { throw new Error("The server cannot be reached."); });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw Object.assign(new Error(answer?.error ?? "The server is not answering."), { status: response.status });
}

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Returns a game of a run for parts/replay.js. `listed` adds what a page knows of a listed game.
async function askReplay(run, id, listed) {
  const { game, mirror, detail, onOwnTurn, cards, steps, ...rest } = await askServer(`/data/replays/${Math.max(0, id)}?run=${run}`);
  if (game.fault) game.fault.onOwnTurn = onOwnTurn;
  return {
    ...listed(game), ...rest, detail: detail || undefined, mirror: mirror && listed(mirror),
    deals: unpackDeals(numbersIn(cards), numbersIn(steps), game),
  };
}
