// Conditions on fields, such as year=1900..1950, and the inputs in which one is written.

import { ask, corpus } from "./api.js";
import { completions } from "./completion.js";
import { h } from "./dom.js";
import { edited } from "./drafts.js";

export const fieldOf = (condition) => condition.split("=")[0];

const valuesOf = (condition) => condition.slice(condition.indexOf("=") + 1);

export const spoken = (condition) => `${fieldOf(condition)}: ${valuesOf(condition) || "(none)"}`;

/** Conditions, with one more that takes the place of any on the same field. */
export const replaced = (where, condition) => [
  ...where.filter((other) => fieldOf(other) !== fieldOf(condition)),
  condition,
];

/** A field's menu, and a box that offers its values. `read` gives the condition, or null. */
export function conditionInputs(id, condition = "", placeholder = null) {
  const options = corpus.fields.map((name) =>
    h("option", { selected: name === fieldOf(condition) }, name),
  );
  const field = h("select", { id: `${id}-field`, "aria-label": `Field of the ${id}` }, options);
  const value = h("input", {
    id: `${id}-values`,
    "aria-label": `Values of the ${id}`,
    dir: "auto",
    value: valuesOf(condition),
    placeholder,
  });
  async function giveExample() {
    const name = field.value;
    const found = !placeholder && (await ask("values", { field: name }).catch(() => null));
    if (found && name === field.value)
      value.placeholder = found.kind === "text" ? (found.values[0] ?? "") : found.range.join("..");
  }
  function choose(name) {
    field.value = name;
    value.value = "";
    [field, value].forEach(edited);
    giveExample();
  }
  field.addEventListener("change", () => choose(field.value));
  const request = () => ["complete_values", { field: field.value }];
  const offers = completions(value, request, { atOnce: true });
  return {
    element: h("div", { class: "condition" }, field, "is", value, offers),
    read: () => (value.value.trim() ? `${field.value}=${value.value.trim()}` : null),
    field,
    choose,
    giveExample,
  };
}
