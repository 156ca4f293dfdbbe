// The line that says what is counted, and in which documents.

import { changed, go } from "./address.js";
import { corpus } from "./api.js";
import { conditionInputs, replaced, spoken } from "./conditions.js";
import { h, own } from "./dom.js";
import { counted, shortened, unitNoun } from "./numbers.js";
import { choice, nameOf, toggle } from "./parts.js";
import { expression } from "./terms.js";

const UNITS = [
  ...["document", "paragraph", "line", "sentence"].map((unit) => [unit, unit]),
  ...[50, 200].map((size) => [`passage:${size}`, `passage of ${size} words`]),
  ...[5, 10].map((size) => [`window:${size}`, `window of ${size} words`]),
];

function narrowing({ where, within }) {
  const inputs = corpus.fields?.length ? conditionInputs("sub-corpus") : null;
  const holding = h("input", {
    id: "within",
    dir: "auto",
    value: within,
    placeholder: "war OR peace",
  });
  function onsubmit(event) {
    event.preventDefault();
    const [condition, text] = [inputs?.read(), holding.value.trim()];
    go(
      changed({
        where: condition ? replaced(where, condition) : where,
        within: text && expression(text),
      }),
    );
  }
  const form = h(
    "form",
    { onsubmit },
    inputs && [h("p", null, "Documents whose"), inputs.element],
    inputs &&
      h("small", null, "One value, several with commas between, or a range such as 1900..1950."),
    h("label", { for: "within" }, inputs ? "and that contain" : "Documents that contain"),
    holding,
    h("button", null, "Narrow"),
  );
  const summary = h("summary", { id: "narrow" }, "Narrow");
  const details = h("details", { ontoggle: () => inputs?.offer() }, summary, form);
  details.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    details.open = false;
    summary.focus();
  });
  return details;
}

function chip(text, changes) {
  const title = `Remove ${text}`;
  const remove = h("a", { href: changed(changes), title, "aria-label": title }, "×");
  return h("span", { class: "chip" }, own(shortened(text, 48)), remove);
}

/** `size` is the overview of the sub-corpus, if it could be had. */
export function scopeLine(question, size) {
  const { unit, where, within } = question;
  const chips = [
    ...where.map((own) => chip(spoken(own), { where: where.filter((other) => other !== own) })),
    ...(within ? [chip(`containing ${nameOf(within)}`, { within: null })] : []),
  ];
  const documents = size && counted(size.selection?.documents ?? size.documents, "document");
  const units = size && unit !== "document" && `${counted(size.n, unitNoun(unit))} in `;
  return [
    choice("Count by", "unit", UNITS, unit),
    h("span", { class: "selection" }, "in ", chips.length ? chips : "the whole corpus"),
    narrowing(question),
    toggle("with inflections", "inflections", question.inflections),
    h("span", { class: "size" }, units, documents),
  ];
}

addEventListener("click", ({ target }) => {
  const open = document.querySelector("#scope details[open]");
  if (open && !open.contains(target)) open.open = false;
});
