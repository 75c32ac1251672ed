// A bot's rating over time. Each point has a `time` in seconds, a `version`, `mu` and `sigma`.
const CHART = { height: 240, left: 38, right: 14, top: 26, bottom: 26 };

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
  const style = span < 600 ? { timeStyle: "medium" } : span < 3 * 86400 ? { weekday: "short", ...clock } : { day: "numeric", month: "short" };
  return new Date(1000 * time).toLocaleString([], style);
}

function historyChart(points, width) {
  const { height, left, right, top, bottom } = CHART;
  const [start, span] = [points[0].time, points.at(-1).time - points[0].time || 1];
  // A first point's wide doubt would flatten all the rest.
  const ends = points.flatMap(({ mu, sigma }) => [mu - Math.min(2 * sigma, 3), mu + Math.min(2 * sigma, 3)]);
  const values = roundValues(Math.min(...ends), Math.max(...ends) + 0.01);
  const x = (time) => left + (width - left - right) * (time - start) / span;
  const y = (mu) => top + (height - top - bottom) * clamp((values.at(-1) - mu) / (values.at(-1) - values[0]), 1);
  const line = (part, sigmas) => part.map(({ time, mu, sigma }) => `${x(time)},${y(mu + sigmas * sigma)}`);
  const parts = [];
  for (const point of points) {
    if (point.version === parts.at(-1)?.[0].version) parts.at(-1).push(point);
    else parts.at(-1)?.push({ ...parts.at(-1).at(-1), time: point.time }), parts.push([point]);
  }
  let free = 0;
  const marks = parts.filter(([{ version }]) => version).flatMap(([{ time, version }]) => {
    const [at, label] = [x(time), `@${version.split("@")[1]}`];
    const mark = shape("line", { class: "version", x1: at, x2: at, y1: top - 6, y2: height - bottom }, shape("title", {}, version));
    if (at < free) return [mark];
    free = at + 9 * label.length;
    return [mark, shape("text", { x: at, y: top - 10, "text-anchor": "middle" }, label)];
  });
  const summary = `Mu went from ${points[0].mu.toFixed(1)} to ${points.at(-1).mu.toFixed(1)}, over ${counted(parts.length, "version")}.`;
  return shape("svg", { id: "history", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": summary },
    ...values.flatMap((value) => [
      shape("line", { class: "grid", x1: left, x2: width - right, y1: y(value), y2: y(value) }),
      shape("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, value)]),
    ...[[0, "start"], [1, "end"]].map(([share, anchor]) =>
      shape("text", { x: x(start + share * span), y: height - 8, "text-anchor": anchor }, momentText(start + share * span, span))),
    ...marks,
    ...parts.flatMap((part) => [
      shape("polygon", { class: "band", points: [...line(part, 2), ...line(part, -2).reverse()].join(" ") }),
      shape("polyline", { class: "mean", points: line(part, 0).join(" ") })]),
    shape("circle", { cx: x(points.at(-1).time), cy: y(points.at(-1).mu), r: 3.5 }));
}
