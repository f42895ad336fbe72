"use strict";
// Words reach the page only through textContent and value, so they stay text.
const byId = (id) => document.getElementById(id);
const { words, counts, length, lists } = JSON.parse(byId("data").textContent);
const labels = new Map([...byId("map").querySelectorAll("text")].map((text) => [+text.dataset.word, text]));
// As lower_case folds words in Python, with phrases joined.
const folded = (word) =>
  word.toLowerCase().replace(/i\u0307+/g, "i").normalize("NFC")
    .replace(/[\u2018\u2019\u02bc\uff07]/g, "'").trim().replace(/\s+/g, "_");
const foldedWords = words.map(folded);
const SUGGESTIONS = 20;

// A word's list, as [number, score]. word_lists.py packs each entry in four bytes.
function unpacked({ entries, decimals }) {
  const view = new DataView(Uint8Array.from(atob(entries), (byte) => byte.charCodeAt(0)).buffer);
  const entry = (start) => [view.getInt16(start, true), (view.getInt16(start + 2, true) / 10 ** decimals).toFixed(decimals)];
  return (number) =>
    number < 0 ? [] : Array.from({ length }, (_, place) => entry(4 * (number * length + place))).filter(([other]) => other >= 0);
}
const listsOf = Object.fromEntries(Object.entries(lists).map(([name, packed]) => [name, unpacked(packed)]));

function element(name, text) {
  return Object.assign(document.createElement(name), { textContent: text });
}

function link(from, to) {
  const line = document.createElementNS(from.namespaceURI, "line");
  for (const axis of "xy") {
    line.setAttribute(`${axis}1`, from.getAttribute(axis));
    line.setAttribute(`${axis}2`, to.getAttribute(axis));
  }
  return line;
}

function item([number, score]) {
  const button = element("button", "");
  button.append(element("bdi", words[number]), element("span", score));
  button.addEventListener("click", () => choose(number));
  const result = element("li", "");
  result.append(button);
  return result;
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

function search({ type, target: { value } }) {
  const [exact, typed] = [words.indexOf(value), folded(value)];
  const number = exact >= 0 ? exact : foldedWords.indexOf(typed);
  if (type === "input") {
    const starting = words.filter((_, place) => foldedWords[place].startsWith(typed));
    byId("choices").replaceChildren(...starting.slice(0, SUGGESTIONS).map((word) => new Option("", word)));
  }
  if (number >= 0) {
    choose(number);
  } else if (value && type === "keydown") {
    display(-1, value, `Not among this page's ${words.length.toLocaleString("en")} words. Try pmivec similar.`);
  }
}

for (const [number, label] of labels) label.addEventListener("click", () => choose(number));
byId("search").addEventListener("input", search);
// Not "change": that also fires on leaving the box, and would replace a list in the middle of a click on it.
byId("search").addEventListener("keydown", (event) => event.key === "Enter" && search(event));
choose(0);
