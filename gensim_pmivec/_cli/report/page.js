"use strict";
// Words reach the page only through textContent and value, so they stay text.
const byId = (id) => document.getElementById(id);
const { words, counts, neighbours } = JSON.parse(byId("data").textContent);
const listed = words.slice(0, neighbours.length);
const labels = new Map([...byId("map").querySelectorAll("text")].map((text) => [+text.dataset.word, text]));
// As lower_case folds words in Python, with phrases joined.
const folded = (word) =>
  word.toLowerCase().replace(/i\u0307+/g, "i").normalize("NFC")
    .replace(/[\u2018\u2019\u02bc\uff07]/g, "'").trim().replace(/\s+/g, "_");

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

function item([number, cosine]) {
  const button = element("button", "");
  button.append(element("bdi", words[number]), element("span", cosine.toFixed(3)));
  button.disabled = number >= listed.length;
  button.addEventListener("click", () => choose(number));
  const result = element("li", "");
  result.append(button);
  return result;
}

function display(number, title, detail) {
  const found = neighbours[number] ?? [];
  const near = found.map(([other]) => labels.get(other)).filter(Boolean);
  const chosen = labels.get(number);
  for (const label of labels.values()) {
    label.classList.toggle("chosen", label === chosen);
    label.classList.toggle("near", near.includes(label));
  }
  byId("links").replaceChildren(...(chosen ? near.map((label) => link(chosen, label)) : []));
  byId("chosen").textContent = title;
  byId("detail").textContent = detail;
  byId("neighbours").replaceChildren(...found.map(item));
}

function choose(number) {
  display(number, words[number], `Count ${counts[number].toLocaleString("en")}. Nearest by cosine:`);
}

function search({ type, target: { value } }) {
  const exact = listed.indexOf(value);
  const number = exact >= 0 ? exact : listed.map(folded).indexOf(folded(value));
  if (number >= 0) {
    choose(number);
  } else if (value && type === "change") {
    display(-1, value, `Not among this page's ${listed.length.toLocaleString("en")} words. Try pmivec similar.`);
  }
}

for (const [number, label] of labels) label.addEventListener("click", () => choose(number));
for (const type of ["input", "change"]) byId("search").addEventListener(type, search);
byId("choices").append(...listed.map((word) => new Option("", word)));
choose(0);
