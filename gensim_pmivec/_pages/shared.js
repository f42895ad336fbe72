"use strict";
// Words reach a page only through textContent and value, so they stay text.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { words } = data;
// As lower_case folds words in Python, with phrases joined.
const folded = (word) =>
  word.toLowerCase().replace(/i\u0307+/g, "i").normalize("NFC")
    .replace(/[\u2018\u2019\u02bc\uff07]/g, "'").trim().replace(/\s+/g, "_");
const foldedWords = words.map(folded);
const SUGGESTIONS = 20;

function element(name, text) {
  return Object.assign(document.createElement(name), { textContent: text });
}

// An entry of a list of words. Each page has its own `choose`, which shows the word with a number.
function item([number, score]) {
  const button = element("button", "");
  button.append(element("bdi", words[number]), element("span", score));
  button.addEventListener("click", () => choose(number));
  const result = element("li", "");
  result.append(button);
  return result;
}

// And its own `miss`, for what is typed and not found.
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
    miss(value);
  }
}

byId("search").addEventListener("input", search);
// Not "change": that also fires on leaving the box, and would replace a list in the middle of a click on it.
byId("search").addEventListener("keydown", (event) => event.key === "Enter" && search(event));
