// The page's state, and the views that show it.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const { topics, words, groupings } = data;
const rows = [...$("list").children];
const spellings = words.text.map(fold);
const state = { view: "topic", topic: 0, grouping: 0, word: null };

function fold(text) {
  return text.normalize("NFKD").toLowerCase();  // Decomposed, so that half a Hangul syllable matches as it is typed.
}
const title = (k, length = 3) => topics[k].name || topics[k].top.slice(0, length).join(", ");
const shorten = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);
const named = (k, length) => `${k} · ${title(k, length)}`;
const mark = (element, current) => element.setAttribute("aria-current", current);
const topicChip = (k, ...children) => html("button", { class: "chip label", "data-topic": k }, ...children);

// The chosen word's tokens in each of its main topics, or null.
const wordCounts = () => (state.word === null ? null : new Map(words.topics[state.word]));

function drawList() {
  const found = wordCounts(), query = fold($("search").value.trim());
  const size = (k) => (found ? (found.get(k) ?? 0) / words.total[state.word] : topics[k].share);
  const called = (k) => query && fold(topics[k].name).includes(query);
  const order = [...topics.keys()].filter((k) => !query || found?.has(k) || called(k));
  if (found || $("order").value === "size") order.sort((a, b) => size(b) - size(a));
  const most = largest(order.map(size)) || 1;
  for (const k of order) {
    rows[k].title = topics[k].top.join(", ");
    rows[k].querySelector(".amount").textContent = percent(size(k));
    rows[k].querySelector(".meter").style.width = `${(100 * size(k)) / most}%`;
  }
  $("list").replaceChildren(...order.map((k) => rows[k]));
  $("list").classList.toggle("searching", !!found);
  $("order").hidden = !!query;
  $("list-caption").textContent = found
    ? `Main topics of the ${count(words.total[state.word])} uses of “${words.text[state.word]}”`
    : order.length ? "Share of the corpus" : `No match among the ${count(spellings.length)} words in this report`;
}

// Words come most frequent first, so each kind of match is in that order too.
function search(chosen) {
  const query = fold($("search").value.trim());
  const fit = (w) => (spellings[w] === query ? 0 : spellings[w].startsWith(query) ? 1 : 2);
  const matches = query ? [...spellings.keys()].filter((w) => spellings[w].includes(query)) : [];
  matches.sort((a, b) => fit(a) - fit(b));
  state.word = chosen ?? matches[0] ?? null;
  $("matches").replaceChildren(...matches.slice(0, 6).map((w) =>
    html("button", { class: "chip label", "data-word": w, "aria-current": w === state.word }, words.text[w])));
  drawList();
  drawWords();
  drawMap();
}

function drawWords() {
  const topic = topics[state.topic], step = +$("relevance").value;
  const shown = topic.rankings[step].map((i) => topic.words[i]);
  const most = largest(shown.map(([, , , high]) => high));
  $("weight").textContent = `λ = ${data.weights[step].toFixed(1)}`;
  $("words").replaceChildren(...shown.map(([w, probability, low, high, tokens]) =>
    html("button", { class: "word", "data-word": w, "aria-current": w === state.word,
                     title: `${words.text[w]}: ${count(tokens)} of ${count(words.total[w])} uses` },
      html("bdi", { class: "label" }, words.text[w]),
      bar(probability, low, high, most),
      html("span", { class: "amount" }, percent(probability)),
      html("span", { class: "amount" }, `${Math.round((100 * tokens) / (words.total[w] || 1))}%`))));
}

function drawMap() {
  const side = 420, found = wordCounts(), chosen = topics[state.topic], most = found && largest([...found.values()]);
  const bubbles = topics.map(({ circle: [x, y, radius], share }, k) => {
    const kind = k === state.topic ? "chosen" : chosen.neighbours.includes(k) ? "near" : "";
    const hit = found?.has(k), size = Math.min(14, (2.6 * side * radius) / (String(k).length + 1));
    return svg("g", { class: `${kind} ${hit ? "found" : ""}`, "data-topic": k,
                      style: hit ? `--strength:${0.25 + (0.75 * found.get(k)) / most}` : "" },
      svg("title", {}, `${named(k, 6)} (${percent(share)})`),
      svg("circle", { cx: side * x, cy: side * y, r: side * radius }),
      size < 7 ? [] : svg("text", { x: side * x, y: side * y, style: `font-size:${size}px` }, k));
  });
  const [x1, y1] = chosen.circle;
  const links = chosen.neighbours.map((k) =>
    svg("line", { x1: side * x1, y1: side * y1, x2: side * topics[k].circle[0], y2: side * topics[k].circle[1] }));
  const captions = topics.length > 30 ? [] : topics.map(({ circle: [x, y, radius] }, k) =>
    svg("text", { class: "caption", x: side * x, y: side * (y + radius) + 8 }, shorten(topics[k].name || topics[k].caption, 14)));
  const tiny = side * chosen.circle[2] < 8;
  const ring = tiny ? svg("circle", { class: "ring", cx: side * x1, cy: side * y1, r: 12 }) : [];
  $("map").replaceChildren(svg("svg", { viewBox: `0 0 ${side} ${side}` }, links, bubbles, captions, ring));
  $("neighbours").replaceChildren(html("span", { class: "quiet" }, links.length ? "Most alike" : ""),
    ...chosen.neighbours.map((k) => topicChip(k, named(k))));
}

function describeGroup({ levels, sizes, share, low, high }, k, i) {
  const interval = `${percent(low[k][i])} to ${percent(high[k][i])}`;
  return `${levels[i]}: ${percent(share[k][i])} (${interval}), ${count(sizes[i])} documents`;
}

function drawPrevalence() {
  const grouping = groupings[state.grouping], k = state.topic, { levels, positions, sizes } = grouping;
  const share = grouping.share[k], low = grouping.low[k], high = grouping.high[k];
  const describe = (i) => describeGroup(grouping, k, i), width = $("prevalence").clientWidth;
  if (positions) {
    const room = ((positions.at(-1) - positions[0]) * (40 + 8 * largest(levels.map(({ length }) => length)))) / width;
    let xTicks = [];
    positions.forEach((at, i) => { if (!i || at - xTicks.at(-1)[0] >= room) xTicks.push([at, levels[i]]); });
    if (xTicks.length < levels.length && levels.every((level, i) => +level === positions[i]))
      xTicks = ticks(positions[0], positions.at(-1), Math.max(3, width / 120)).map((at) => [at, +at.toPrecision(10)]);
    $("prevalence").replaceChildren(
      lineChart({ width, xs: positions, ys: share, low, high, xTicks, format: roundPercent, describe }));
  } else {
    const order = [...levels.keys()].sort((a, b) => share[b] - share[a]), most = largest(high);
    $("prevalence").replaceChildren(...order.map((i) => html("div", { class: "word", title: describe(i) },
      html("bdi", { class: "label" }, levels[i]),
      bar(share[i], low[i], high[i], most),
      html("span", { class: "amount" }, percent(share[i])),
      html("span", { class: "amount" }, `n = ${count(sizes[i])}`))));
  }
}

function example({ caption, shares, pieces }) {
  const others = shares.map(([k]) => k).filter((k) => k !== state.topic);
  const hue = (k) => `--hue:var(${k === state.topic ? "--soft" : `--other-${others.indexOf(k)}`})`;
  const topic = topics[state.topic], top = topic.rankings.at(-1).map((i) => spellings[topic.words[i][0]]);
  const own = (text) => (top.includes(fold(text).replaceAll(" ", "_")) ? "own top" : "own");
  const kind = (text, k) => (k === state.topic ? own(text) : others.includes(k) ? "other" : "");
  const piece = ([text, k]) =>
    k === null ? text : html("mark", { class: kind(text, k), style: hue(k), title: named(k), "data-topic": k }, text);
  return html("article", {},
    html("div", { class: "quiet" }, caption),
    html("p", { dir: "auto" }, pieces.map(piece)),
    html("div", { class: "chips" }, shares.map(([k, share]) =>
      topicChip(k, html("span", { class: "key", style: hue(k) }), html("b", {}, `${Math.round(100 * share)}%`), ` topic ${named(k)}`))));
}

function drawTopic() {
  const topic = topics[state.topic];
  $("heading").replaceChildren(html("span", { class: "badge" }, state.topic), html("bdi", {}, title(state.topic, 5)));
  $("scores").replaceChildren(...data.scores.map(({ name, meaning, values }) =>
    html("div", { title: meaning }, html("dt", {}, name), html("dd", {}, values[state.topic]))));
  drawWords();
  drawMap();
  if (groupings.length) drawPrevalence();
  $("documents").hidden = !topic.examples.length;
  $("examples").replaceChildren(...topic.examples.map(example));
}

function drawGroups() {
  const grouping = groupings[state.grouping], { levels } = grouping;
  const room = (0.75 * $("heat").clientWidth) / levels.length, every = Math.ceil(16 / room);
  const turned = room < 9 * largest(levels.map((level) => level.length));
  const strips = topics.map((_, k) => {
    const strip = heatStrip(grouping.share[k], grouping.mean[k]);
    strip.onmousemove = ({ offsetX }) => {
      const i = Math.floor((levels.length * offsetX) / strip.clientWidth);
      if (i in levels) strip.title = describeGroup(grouping, k, i);
    };
    return html("button", { class: "strip", "data-topic": k }, html("span", { class: "label" }, named(k, 4)), strip);
  });
  const header = html("div", { class: turned ? "turned" : "" },
    levels.map((level, i) => html("span", { class: "label", title: level }, i % every ? "" : level)));
  $("heat").replaceChildren(html("div", { class: "strip levels" }, html("span", {}), header), ...strips);
}

function drawFit() {
  const xs = data.sweeps, boxes = data.traces.map(({ name }) => html("div", {}, html("p", {}, name)));
  const xTicks = ticks(xs[0], xs.at(-1), 5).map((sweep) => [sweep, count(sweep)]);
  $("traces").replaceChildren(...boxes);
  data.traces.forEach(({ values }, t) => boxes[t].append(lineChart({
    width: boxes[t].clientWidth, xs, ys: values, xTicks, format: (value) => number(value, 5),
    describe: (i) => `Sweep ${count(xs[i])}: ${number(values[i], 5)}`,
  })));
}

const views = { topic: drawTopic, groups: drawGroups, fit: drawFit };

function show(change) {
  Object.assign(state, change);
  for (const view in views) $(`${view}-view`).hidden = view !== state.view;
  for (const tab of document.querySelectorAll("[data-view]")) mark(tab, tab.dataset.view === state.view);
  for (const menu of document.querySelectorAll(".grouping")) menu.value = state.grouping;
  rows.forEach((row, k) => mark(row, k === state.topic));
  views[state.view]();
}

// The address names the topic, so that a link can point at it and the Back button works.
function openTopic(k) {
  show({ view: "topic", topic: k });
  rows[k].scrollIntoView({ block: "nearest" });
  if (location.protocol !== "about:") location.hash = `topic-${k}`;  // Inside a notebook's frame there is no address.
}

function followAddress() {
  const k = +(location.hash.match(/^#topic-(\d+)$/)?.[1] ?? 0);
  if (k in topics && k !== state.topic) openTopic(k);
}

document.onclick = ({ target }) => {
  const { topic, word, view } = target.closest("[data-topic], [data-word], [data-view]")?.dataset ?? {};
  if (view) show({ view });
  if (word) {
    $("search").value = words.text[word];
    search(+word);
  }
  if (topic) {
    if (!target.closest("aside, .pair")) document.querySelector("main").scrollTop = 0;
    openTopic(+topic);
  }
};
$("list").onkeydown = (event) => {
  const next = { ArrowDown: event.target.nextElementSibling, ArrowUp: event.target.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.click();
};
$("search").oninput = () => search();
$("search").onkeydown = ({ key }) => { if (key === "Enter") $("list").firstElementChild?.click(); };
$("order").onchange = drawList;
$("relevance").oninput = drawWords;
for (const menu of document.querySelectorAll(".grouping")) {
  menu.append(...groupings.map(({ name }, i) => html("option", { value: i }, name)));
  menu.onchange = () => show({ grouping: +menu.value });
}
window.onhashchange = followAddress;
window.onresize = () => show();

drawList();
show();
followAddress();
