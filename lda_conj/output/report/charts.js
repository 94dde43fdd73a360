// Elements and charts. Users' text enters the page as text nodes only, so markup in it is never run.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat());
  return element;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const number = (value, digits = 3) => value.toLocaleString("en", { maximumSignificantDigits: digits });
const count = (value) => Math.round(value).toLocaleString("en");
const percent = (share) => `${(100 * share).toFixed(share < 0.00995 ? 2 : 1)}%`;
const roundPercent = (share) => `${number(100 * share)}%`;
const largest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const scale = (from, to, start, end) => (value) => start + ((value - from) / (to - from || 1)) * (end - start);

// About `wanted` round values between `from` and `to`.
function ticks(from, to, wanted) {
  if (from === to) return [from];
  const rough = (to - from) / wanted, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= 0.7 * rough);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => (first + i) * step);
}

// A bar with an interval, as parts of `most`.
function bar(value, low, high, most) {
  return html("span", { class: "track" },
    html("span", { class: "bar", style: `width:${(100 * value) / most}%` }),
    html("span", { class: "whisker", style: `left:${(100 * low) / most}%;width:${(100 * (high - low)) / most}%` }));
}

// A line through (xs, ys). `xTicks` holds [position, label] pairs; `low` and `high` add a band and start the axis at 0.
function lineChart({ width, xs, ys, low, high, xTicks, format, describe }) {
  const height = 190, left = 56, right = width - 16, bottom = height - 22;
  const from = low ? 0 : least(ys), to = low ? Math.min(largest(high), 1.5 * largest(ys)) : largest(ys);
  const x = scale(xs[0], xs.at(-1), left, right), y = scale(from, to, bottom, 8);
  const points = (values) => values.map((value, i) => `${x(xs[i])},${y(Math.min(value, to))}`);
  const reach = (right - left) / xs.length;
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img" },
    ticks(from, to, 4).flatMap((tick) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, format(tick))]),
    xTicks.map(([at, label]) => svg("text", { x: x(at), y: height - 4, "text-anchor": "middle" }, label)),
    low ? svg("polygon", { class: "band", points: [...points(high), ...points(low).reverse()].join(" ") }) : [],
    svg("polyline", { class: "line", points: points(ys).join(" ") }),
    xs.length > 30 ? [] : xs.map((at, i) => svg("circle", { class: "dot", cx: x(at), cy: y(ys[i]), r: 3 })),
    xs.map((at, i) => svg("rect", { class: "hover", x: x(at) - reach / 2, width: reach, height: bottom },
      svg("title", {}, describe(i)))));
}

// One pixel per group, stretched: 500 topics by 100 groups would be too many elements.
function heatStrip(shares, mean) {
  const canvas = html("canvas", { width: shares.length, height: 1 }), pen = canvas.getContext("2d");
  shares.forEach((share, i) => {
    const doublings = Math.log2(share / mean);
    // Excess is what readers look for, so a shortfall is drawn paler.
    const strength = Math.min(Math.abs(doublings) / 2.5, 1) * (doublings > 0 ? 1 : 0.45);
    pen.fillStyle = `rgb(${doublings > 0 ? "213 94 0" : "0 114 178"} / ${strength || 0})`;
    pen.fillRect(i, 0, 1, 1);
  });
  return canvas;
}
