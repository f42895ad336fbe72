const { figures, evidence, trajectories, groups, sides, ranking, lists, significant } = data;
const isBeyond = (q) => typeof q === "number" && q <= significant;
const plot = byId("dots").querySelector("svg");
const dots = new Map([...plot.querySelectorAll("a")].map((link) => [+link.href.baseVal.slice(1), link]));
const NAMED_DOTS = 25;
let marks = [];

function drawn(parent, name, attributes, text = "") {
  const result = Object.assign(document.createElementNS(plot.namespaceURI, name), { textContent: text });
  for (const [key, value] of Object.entries(attributes)) result.setAttribute(key, value);
  return parent.appendChild(result);
}

function overlap(a, b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

// Names for the chosen word and the most changed, as far as there is room.
function mark(chosen) {
  marks.forEach((each) => each.remove());
  marks = [];
  const taken = [];
  for (const number of [chosen, ...ranking.slice(0, NAMED_DOTS)].filter((each) => dots.has(each))) {
    const dot = dots.get(number).getBBox();
    const [x, y] = [dot.x + dot.width / 2, dot.y + dot.height / 2];
    const name = drawn(plot, "text", { x: x + 6, y: y + 3, class: number === chosen ? "name chosen" : "name" }, words[number]);
    const box = name.getBBox();
    if (taken.some((other) => overlap(box, other))) {
      name.remove();
      continue;
    }
    taken.push(box);
    marks.push(name);
    if (number === chosen) marks.push(drawn(plot, "circle", { cx: x, cy: y, r: 4.5 }));
  }
}

function quotation([before, word, after, citation]) {
  const result = Object.assign(element("li", ""), { dir: "auto" });
  result.append(before, element("mark", word), after, element("cite", citation));
  return result;
}

function summary(number) {
  const [first, second, use, frequency] = figures[number];
  const times = (count) => ["never", "once"][count] ?? `${count.toLocaleString("en")} times`;
  const verdict = (q) => (q === null ? "" : `, ${isBeyond(q) ? "beyond" : "within"} chance (q-value ${q})`);
  const tested = frequency?.[1] == null ? "" : `: a difference in frequency${verdict(frequency[1]).slice(1)}`;
  const uses = `Used ${times(first)} in ${sides[0]}, and ${times(second)} in ${sides[1]}${tested}.`;
  if (!use) return `${uses} That is too little to compare its use.`;
  const [change, low, high, q] = use;
  const interval = q === null ? "" : ` Its 95% interval is ${low.toFixed(3)} to ${high.toFixed(3)}.`;
  const more = evidence[number] ? "" : " For its quotations and lists, name it with --word or words=.";
  return `Change ${change.toFixed(3)}${verdict(q)}.${interval} ${uses}${more}`;
}

// One measure in each group, as a dot with its interval.
function seriesChart([title, points]) {
  const figure = element("figure", "");
  figure.append(Object.assign(element("figcaption", title), { dir: "auto" }));
  const svg = drawn(figure, "svg", { viewBox: "0 0 360 170", class: "chart", role: "img", "aria-label": title });
  const means = points.map(([mean]) => mean).filter((mean) => mean !== null);
  const margins = points.filter(([, low]) => low !== null).map(([mean, low]) => mean - low).sort((a, b) => a - b);
  const margin = margins[margins.length >> 1] ?? 0;
  const [least, most] = [Math.min(0, ...means.map((m) => m - margin)), Math.max(1e-6, ...means.map((m) => m + margin))];
  const x = (place) => 44 + (310 * (place + 0.5)) / points.length;
  const y = (value) => 145 - (135 * (Math.min(Math.max(value, least), most) - least)) / (most - least);
  for (const value of [least, 0, most].filter((value) => value === 0 || Math.abs(y(value) - y(0)) > 12)) {
    drawn(svg, "line", { x1: 44, x2: 354, y1: y(value), y2: y(value), class: "rule" });
    drawn(svg, "text", { x: 40, y: y(value) + 3, "text-anchor": "end" }, +value.toPrecision(2));
  }
  const every = Math.ceil((points.length * (Math.max(...groups.map((name) => name.length)) + 3)) / 58);
  points.forEach(([mean, low, high], place) => {
    if (place % every === 0) drawn(svg, "text", { x: x(place), y: 162, "text-anchor": "middle" }, groups[place]);
    if (low !== null) drawn(svg, "line", { x1: x(place), x2: x(place), y1: y(low), y2: y(high), class: "interval" });
    if (mean !== null) drawn(drawn(svg, "circle", { cx: x(place), cy: y(mean), r: 2.2 }), "title", {}, `${groups[place]}: ${mean}`);
  });
  return figure;
}

function displayTrajectory({ series, counts, neighbours, changePoint }) {
  byId("series").replaceChildren(...series.map(seriesChart));
  const rows = groups.map(() => element("tr", ""));
  rows.forEach((row, n) => row.append(element("th", groups[n]), element("td", counts[n]), element("td", neighbours[n])));
  byId("steps").replaceChildren(...rows);
  if (changePoint) byId("detail").append(` Its contexts before and from ${changePoint} differ most.`);
}

function display(number, title, detail) {
  byId("chosen").textContent = title;
  byId("detail").textContent = detail;
  byId("sides").hidden = !evidence[number];
  byId("trajectory").hidden = !trajectories[number];
  if (trajectories[number]) displayTrajectory(trajectories[number]);
  evidence[number]?.forEach(({ neighbours, collocates, quotes }, side) => {
    byId(`neighbours${side}`).replaceChildren(...neighbours.map(([other, cosine]) => item([other, cosine.toFixed(2)])));
    byId(`collocates${side}`).replaceChildren(...collocates.map(([other, ...met]) => item([other, met.join(" → ")])));
    byId(`quotes${side}`).replaceChildren(...quotes.map(quotation));
  });
  mark(number);
}

function choose(number) {
  display(number, words[number], summary(number));
}

function miss(typed) {
  display(-1, typed, "Not on this page: it is rare, or is a phrase that was not named with --word or words=.");
}

for (const [number, link] of dots) {
  drawn(link, "title", {}, words[number]);
  link.setAttribute("tabindex", -1);
  link.addEventListener("click", (event) => {
    event.preventDefault();
    choose(number);
  });
}
for (const [name, numbers] of Object.entries({ ranking, ...lists })) {
  for (const number of numbers) {
    const [first, second, use, frequency] = figures[number];
    const [score, q] = name === "ranking" ? [use[0].toFixed(3), use[3]] : [`${first} → ${second}`, frequency[1]];
    byId(name).appendChild(item([number, score])).classList.toggle("beyond", isBeyond(q));
  }
  byId(name).addEventListener("click", () => byId("word").scrollIntoView({ block: "nearest" }));
}
choose(0);
