// The line that says what is counted, and in which documents.

import { changed, go } from "./address.js";
import { corpus } from "./api.js";
import { completions } from "./completion.js";
import { conditionInputs, replaced, spoken } from "./conditions.js";
import { h, own } from "./dom.js";
import { counted, shortened, unitNoun } from "./numbers.js";
import { choice, toggle } from "./parts.js";
import { termsRequest } from "./search.js";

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
        within: text,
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
    h("div", { class: "condition" }, holding, completions(holding, termsRequest)),
    h("button", null, "Narrow"),
  );
  const summary = h("summary", { id: "narrow" }, "Narrow");
  const details = h(
    "details",
    { ontoggle: () => details.open && inputs?.giveExample() },
    summary,
    form,
  );
  details.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    details.open = false;
    summary.focus();
  });
  return details;
}

/** A group of a trend, which may be a step such as year:10=1990. */
const spokenGroup = (group) => spoken(group).replace(/:(\w+): (.*)/, ": $2, in steps of $1");

export function chip(text, changes) {
  const title = `Remove ${text}`;
  const remove = h("a", { href: changed(changes), title, "aria-label": title }, "×");
  return h("span", { class: "chip" }, own(shortened(text, 48)), remove);
}

/** `size` is the overview of the sub-corpus. It and the `reading` may have failed. */
export function scopeLine(question, size, reading) {
  const { unit, where, within, group, layer = "" } = question;
  const layers = (corpus.layers ?? []).map((name) => [name, `layer ${name}`]);
  const chips = [
    ...where.map((own) => chip(spoken(own), { where: where.filter((other) => other !== own) })),
    ...(within
      ? [chip(`containing ${reading?.narrowed_by?.name ?? within}`, { within: null })]
      : []),
    ...group.map((own) =>
      chip(spokenGroup(own), { group: group.filter((other) => other !== own) }),
    ),
  ];
  const documents = size && counted(size.selection?.documents ?? size.documents, "document");
  const units = size && unit !== "document" && `${counted(size.n, unitNoun(unit))} in `;
  return [
    choice("Count by", "unit", UNITS, unit),
    h("span", { class: "selection" }, "in ", chips.length ? chips : "the whole corpus"),
    narrowing(question),
    layers.length > 0 &&
      choice("Read", "layer", [["", "words"], ...layers], layer, { inflections: null }),
    !layer && toggle("with inflections", "inflections", question.inflections),
    h("span", { class: "size" }, units, documents),
  ];
}

addEventListener("click", (event) => {
  const open = document.querySelector("#scope details[open]");
  if (open && !event.composedPath().includes(open)) open.removeAttribute("open");
});
