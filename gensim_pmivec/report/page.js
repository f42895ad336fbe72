const { counts, length, lists } = data;
const labels = new Map([...byId("map").querySelectorAll("text")].map((text) => [+text.dataset.word, text]));

// A word's list, as [number, score]. word_lists.py packs each entry in four bytes.
function unpacked({ entries, decimals }) {
  const view = new DataView(Uint8Array.from(atob(entries), (byte) => byte.charCodeAt(0)).buffer);
  const entry = (start) => [view.getInt16(start, true), (view.getInt16(start + 2, true) / 10 ** decimals).toFixed(decimals)];
  return (number) =>
    number < 0 ? [] : Array.from({ length }, (_, place) => entry(4 * (number * length + place))).filter(([other]) => other >= 0);
}
const listsOf = Object.fromEntries(Object.entries(lists).map(([name, packed]) => [name, unpacked(packed)]));

function link(from, to) {
  const line = document.createElementNS(from.namespaceURI, "line");
  for (const axis of "xy") {
    line.setAttribute(`${axis}1`, from.getAttribute(axis));
    line.setAttribute(`${axis}2`, to.getAttribute(axis));
  }
  return line;
}

function display(number, title, detail) {
  const near = listsOf.neighbours(number).map(([other]) => labels.get(other)).filter(Boolean);
  const chosen = labels.get(number);
  for (const label of labels.values()) {
    label.classList.toggle("chosen", label === chosen);
    label.classList.toggle("near", near.includes(label));
  }
  byId("links").replaceChildren(...(chosen ? near.map((label) => link(chosen, label)) : []));
  byId("chosen").textContent = title;
  byId("detail").textContent = detail;
  for (const [name, listOf] of Object.entries(listsOf)) byId(name).replaceChildren(...listOf(number).map(item));
}

function choose(number) {
  display(number, words[number], `Count ${counts[number].toLocaleString("en")}`);
}

function miss(typed) {
  display(-1, typed, `Not among this page's ${words.length.toLocaleString("en")} words. Try pmivec similar.`);
}

for (const [number, label] of labels) label.addEventListener("click", () => choose(number));
choose(0);
