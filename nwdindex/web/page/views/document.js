// One document, with the matches marked.

import { changed, link } from "../address.js";
import { ask } from "../api.js";
import { replaced } from "../conditions.js";
import { h, marked, own, save } from "../dom.js";
import { whole } from "../numbers.js";
import { empty } from "../parts.js";
import { asked, scopeOf } from "../terms.js";

function stepper(title, marks, focus) {
  const place = h("span", { role: "status" });
  function move(step) {
    marks[focus].classList.remove("focus");
    focus = (focus + step + marks.length) % marks.length;
    marks[focus].classList.add("focus");
    place.textContent = `match ${whole(focus + 1)} of ${whole(marks.length)}`;
    if (step) marks[focus].scrollIntoView({ block: "center" });
  }
  move(0);
  const button = (name, step) => h("button", { onclick: () => move(step) }, name);
  return h(
    "div",
    { class: "stepper" },
    own(title),
    place,
    marks.length > 1 && [button("Previous", -1), button("Next", 1)],
  );
}

function otherParts({ start, end, positions }) {
  if (end - start === positions) return null;
  const half = Math.floor((end - start) / 2);
  const part = (name, position) => [" ", h("a", { href: changed({ position }) }, name)];
  return h(
    "p",
    { class: "note" },
    `This is words ${whole(start + 1)} to ${whole(end)} of ${whole(positions)}.`,
    start > 0 && part("Earlier", Math.max(0, start - half)),
    end < positions && part("Later", Math.min(positions - 1, end + half)),
  );
}

export async function documentView(question) {
  const { terms, unit, number, position } = question;
  const place = { number: Number(number), position: position && Number(position) };
  const found = await ask("document", { ...asked(terms), ...place, unit, ...scopeOf(question) });
  const fields = Object.entries(found.fields)
    .filter(([, value]) => value)
    .map(([name, value]) => {
      const where = replaced(question.where, `${name}=${value}`);
      const isList = value.startsWith("[");
      const shown = isList
        ? own(value)
        : h("a", { href: link(terms.length ? "counts" : "words", { where }) }, own(value));
      return h("span", null, own(name), " ", shown);
    });
  const heading = [
    h("h1", { dir: "auto" }, found.title ?? found.id),
    h("p", { class: "fields" }, h("span", null, "id ", own(found.id)), fields),
  ];
  if (found.text == null) return h("article", null, heading, empty("This index stores no text."));
  const text = h("div", { class: "text" }, marked(found.text, found.spans));
  const marks = [...text.querySelectorAll("mark")];
  const download = h(
    "button",
    { class: "plain", onclick: () => save("document.txt", "text/plain", found.text) },
    "Download the text",
  );
  return h(
    "article",
    null,
    heading,
    otherParts(found.part),
    text,
    otherParts(found.part),
    download,
    marks.length > 0 && stepper(found.title ?? found.id, marks, found.focus ?? 0),
  );
}
