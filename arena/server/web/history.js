// A bot's rating over time. Each point has a `time` in seconds, a `version`, `mu`, `sigma` and
// `games`. One with no games says that the bot had no rating from then on.
const CHART = { height: 240, left: 38, right: 48, top: 26, bottom: 26 };

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function roundValues(low, high) {
  const step = [0.5, 1, 2, 5, 10, 20].find((one) => (high - low) / one <= 5) ?? 50;
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  return Array.from({ length: last - first + 1 }, (_, at) => (first + at) * step);
}

function momentText(time, span) {
  const clock = { hour: "numeric", minute: "2-digit" };
  const day = { day: "numeric", month: "short", year: span > 300 * 86400 ? "numeric" : undefined };
  const style = span < 600 ? { timeStyle: "medium" } : span < 3 * 86400 ? { weekday: "short", ...clock } : day;
  return new Date(1000 * time).toLocaleString([], style);
}

// Splits the points into stretches in which one version had a rating. Each lasts until its `end`.
function stretchesOf(points) {
  const stretches = [];
  points.forEach((point, at) => {
    const before = points[at - 1];
    if (!point.games) return;
    if (!before?.games || before.version !== point.version) stretches.push({ version: point.version, start: point.time, points: [] });
    stretches.at(-1).points.push(point);
    stretches.at(-1).end = (points[at + 1] ?? point).time;
  });
  return stretches;
}

// Marks the start of each version, and puts its label over its middle if that fits.
function versionLabels(stretches, x, y) {
  const spans = [];
  for (const { version, start, end } of stretches) {
    if (spans.at(-1)?.version === version) spans.at(-1).end = end;
    else spans.push({ version, start, end });
  }
  return spans.filter(({ version }) => version).flatMap(({ version, start, end }) => {
    const label = `@${version.split("@")[1]}`;
    const mark = shape("line", { class: "version", x1: x(start), x2: x(start), y1: y - 4, y2: CHART.height - CHART.bottom }, shape("title", {}, version));
    const text = shape("text", { class: "label", x: (x(start) + x(end)) / 2, y: y - 8, "text-anchor": "middle" }, label);
    return x(end) - x(start) >= 9 * label.length ? [mark, text] : [mark];
  });
}

// Draws the chart. A rating holds until the next point, so the line is made of steps.
function historyChart(points, width) {
  const { height, left, right, top, bottom } = CHART;
  const [stretches, rated, latest] = [stretchesOf(points), points.filter(({ games }) => games), points.at(-1)];
  const [start, span] = [rated[0].time, latest.time - rated[0].time || 1];
  // A first point's wide doubt would flatten all the rest.
  const ends = rated.flatMap(({ mu, sigma }) => [mu - Math.min(2 * sigma, 3), mu + Math.min(2 * sigma, 3)]);
  const values = roundValues(Math.min(...ends), Math.max(...ends) + 0.01);
  const x = (time) => left + (width - left - right) * (time - start) / span;
  const y = (mu) => top + (height - top - bottom) * clamp((values.at(-1) - mu) / (values.at(-1) - values[0]), 1);
  const line = ({ points: own, end }, sigmas) => own.flatMap(({ time, mu, sigma }, at) =>
    [time, own[at + 1]?.time ?? end].map((moment) => `${x(moment)},${y(mu + sigmas * sigma)}`));
  const ticks = width > 600 ? [[0, "start"], [1 / 3, "middle"], [2 / 3, "middle"], [1, "end"]] : [[0, "start"], [1, "end"]];
  const latestTexts = [latest.version && `@${latest.version.split("@")[1]}`, latest.mu.toFixed(1)].filter(Boolean);
  const versions = counted(new Set(rated.map(({ version }) => version)).size, "version");
  const summary = `Mu went from ${rated[0].mu.toFixed(1)} to ${rated.at(-1).mu.toFixed(1)}, over ${versions}.`;
  return shape("svg", { id: "history", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": summary },
    ...values.flatMap((value) => [
      shape("line", { class: "grid", x1: left, x2: width - right, y1: y(value), y2: y(value) }),
      shape("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, value)]),
    ...ticks.map(([share, anchor]) =>
      shape("text", { x: x(start + share * span), y: height - 8, "text-anchor": anchor }, momentText(start + share * span, span))),
    ...versionLabels(stretches, x, top),
    ...stretches.flatMap((one) => [
      shape("polygon", { class: "band", points: [...line(one, 2), ...line(one, -2).reverse()].join(" ") }),
      shape("polyline", { class: "mean", points: line(one, 0).join(" ") })]),
    ...(latest.games ? [
      shape("circle", { cx: x(latest.time), cy: y(latest.mu), r: 3.5 }),
      ...latestTexts.map((text, at) => shape("text", { class: "latest", x: width - right + 8, y: y(latest.mu) + 11 + 14 * at - 7 * latestTexts.length }, text))] : []));
}
