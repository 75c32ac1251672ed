// Shows one of the tables that are in the page already, and in it the rows that a search finds.
const searchable = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function showLeaderboard(tableNumber) {
  const search = address.search ?? "";
  const words = searchable(search).split(/\s+/);
  if (byId("search").value !== search) byId("search").value = search;
  const isFound = (node) => words.every((word) => searchable(node.textContent).includes(word));
  for (const panel of document.querySelectorAll("[data-view]")) panel.hidden = +panel.dataset.view !== tableNumber;
  for (const link of leaderboardLinks()) {
    const { entrant } = fieldsOf(link.hash);
    link.href = hrefOf({ variant: address.variant, entrant });
    link.closest("tr").hidden = !isFound(link);
  }
  const absent = leftOutNames().filter(isFound).map((name) => `${name.textContent} could not start, and so has no games.`);
  byId("not-found").textContent = absent.join(" ") || `No bot's name has “${search}” in it.`;
  byId("not-found").hidden = !search || (!absent.length && leaderboardLinks(":not([hidden])").length > 0);
}

const leftOutNames = () => [...document.querySelectorAll(".left-out summary bdi")];
const leaderboardLinks = (rows = "") => document.querySelectorAll(`[data-view]:not([hidden]) tbody tr${rows} a`);

byId("search").oninput = (event) => goTo({ ...address, search: event.target.value }, { replace: true });
byId("search").onkeydown = (event) => {
  if (event.key === "Enter") leaderboardLinks(":not([hidden])")[0]?.click();
};
