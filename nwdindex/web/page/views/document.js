// One document, with the matches marked.

import { changed, link, scopeOf } from "../address.js";
import { ask, corpus } from "../api.js";
import { replaced } from "../conditions.js";
import { fill, h, joined, marked, own, save } from "../dom.js";
import { whole } from "../numbers.js";
import { problem } from "../panel.js";
import { empty, texts } from "../parts.js";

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
    { class: "stepper", id: "stepper", tabindex: -1 },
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

/** They come when they are ready, since a large set takes a while to look through. */
function tags(number) {
  const element = h("div", { class: "tags" });
  const tag = ({ text, name }) => h("a", { href: link("counts", { terms: [text] }) }, own(name));
  const line = ([set, members]) =>
    members.length > 0 && h("p", null, own(set), " ", joined(members.map(tag), " · "));
  if (Object.values(corpus.sets).some(({ kind }) => kind === "tags")) {
    ask("tags", { number }).then(
      ({ sets }) => fill(element, Object.entries(sets).map(line)),
      (error) => fill(element, problem(error.message)),
    );
  }
  return element;
}

export async function documentView(question, { terms }) {
  const { unit, number, position, position_layer, beside } = question;
  const place = { number: Number(number), position: position && Number(position), position_layer };
  const marking = { terms: [...texts(terms), ...(beside ? [beside] : [])], unit };
  const found = await ask("document", { ...marking, ...place, ...scopeOf(question) });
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
  if (found.text == null)
    return h("article", null, heading, tags(place.number), empty("This index stores no text."));
  const text = h("div", { class: "text" }, marked(found.text, found.spans));
  const marks = [...text.querySelectorAll("mark")];
  const download = h(
    "button",
    { class: "plain", onclick: () => save(`${found.id}.txt`, "text/plain", found.text) },
    "Download the text",
  );
  return h(
    "article",
    null,
    heading,
    h("p", { class: "fields" }, download),
    marks.length > 0 && stepper(found.title ?? found.id, marks, found.focus ?? 0),
    otherParts(found.part),
    text,
    otherParts(found.part),
    tags(place.number),
  );
}
