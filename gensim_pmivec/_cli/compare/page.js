const { figures, evidence, ranking, significant } = data;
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

function sentence(text, word) {
  const result = Object.assign(element("li", ""), { dir: "auto" });
  result.append(...text.split(" ").flatMap((each) => [each === word ? element("mark", each) : each, " "]));
  return result;
}

function summary(number) {
  const [first, second, change, q] = figures[number];
  const times = (count) => ["never", "once"][count] ?? `${count.toLocaleString("en")} times`;
  const uses = `Used ${times(first)} in the first text, and ${times(second)} in the second.`;
  if (change === undefined) return `${uses} That is too little for a comparison.`;
  const verdict = `Change ${change.toFixed(3)}, ${q <= significant ? "beyond" : "within"} chance (q-value ${q}).`;
  return `${verdict} ${uses}${evidence[number] ? "" : " For its sentences and lists, compare again with --word."}`;
}

function display(number, title, detail) {
  byId("chosen").textContent = title;
  byId("detail").textContent = detail;
  byId("sides").hidden = !evidence[number];
  evidence[number]?.forEach(({ neighbours, collocates, sentences }, side) => {
    const listed = (entries, decimals) => entries.map(([other, score]) => item([other, score.toFixed(decimals)]));
    byId(`neighbours${side}`).replaceChildren(...listed(neighbours, 2));
    byId(`collocates${side}`).replaceChildren(...listed(collocates, 1));
    byId(`sentences${side}`).replaceChildren(...sentences.map((text) => sentence(text, title)));
  });
  mark(number);
}

function choose(number) {
  display(number, words[number], summary(number));
}

function miss(typed) {
  display(-1, typed, "Not on this page: a word is compared only if both texts use it several times.");
}

for (const [number, link] of dots) {
  drawn(link, "title", {}, words[number]);
  link.setAttribute("tabindex", -1);
  link.addEventListener("click", (event) => {
    event.preventDefault();
    choose(number);
  });
}
for (const number of ranking) {
  const entry = byId("ranking").appendChild(item([number, figures[number][2].toFixed(3)]));
  entry.classList.toggle("beyond", figures[number][3] <= significant);
}
byId("ranking").addEventListener("click", () => byId("word").scrollIntoView({ block: "nearest" }));
choose(0);
