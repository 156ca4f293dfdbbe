// Conditions on fields, such as year=1900..1950, and the inputs in which one is written.

import { ask, corpus } from "./api.js";
import { fill, h } from "./dom.js";

export const fieldOf = (condition) => condition.split("=")[0];

const valuesOf = (condition) => condition.slice(condition.indexOf("=") + 1);

export const spoken = (condition) => `${fieldOf(condition)}: ${valuesOf(condition) || "(none)"}`;

/** Conditions, with one more that takes the place of any on the same field. */
export const replaced = (where, condition) => [
  ...where.filter((other) => fieldOf(other) !== fieldOf(condition)),
  condition,
];

/** The values that fit both a range and a list of values and ranges. */
function clipped(range, list) {
  const isBelow = (a, b) => (Number.isNaN(a - b) ? a < b : Number(a) < Number(b));
  // The high end of a range of dates takes in all that starts with it.
  const endsBelow = (a, b) => (Number.isNaN(a - b) ? `${a}~` < `${b}~` : isBelow(a, b));
  const [low, high] = range.split("..");
  const parts = list.split(",").map((item) => {
    const [from, to = from] = item.split("..").map((end) => end.trim());
    return [
      !from || (low && isBelow(from, low)) ? low : from,
      !to || (high && endsBelow(high, to)) ? high : to,
    ];
  });
  return parts
    .filter(([from, to]) => !from || !to || !endsBelow(to, from) || from.startsWith(to))
    .map((part) => part.join(".."))
    .join(",");
}

/** Conditions, and one more for a part of their documents. A field may have only one. */
export function narrowed(where, condition) {
  const [field, values] = [fieldOf(condition), valuesOf(condition)];
  const outer = where.find((other) => fieldOf(other) === field);
  const isRange = /^[\d.-]*\.\.[\d.-]*$/.test(values);
  return replaced(
    where,
    outer && isRange ? `${field}=${clipped(values, valuesOf(outer))}` : condition,
  );
}

/** A field's menu, and a box that offers its values. `read` gives the condition, or null. */
export function conditionInputs(id, condition = "", placeholder = null) {
  const options = corpus.fields.map((name) =>
    h("option", { selected: name === fieldOf(condition) }, name),
  );
  const field = h("select", { id: `${id}-field`, "aria-label": `Field of the ${id}` }, options);
  const known = h("datalist", { id: `${id}-known` });
  const value = h("input", {
    id: `${id}-values`,
    "aria-label": `Values of the ${id}`,
    list: known.id,
    dir: "auto",
    autocomplete: "off",
    value: valuesOf(condition),
    placeholder,
  });
  async function offer() {
    const body = { field: field.value, start: value.value };
    const found = await ask("values", body).catch(() => null);
    if (!found || body.field !== field.value || body.start !== value.value) return;
    value.placeholder =
      placeholder ?? (found.kind === "text" ? (found.values[0] ?? "") : found.range.join(".."));
    fill(
      known,
      found.values.map((text) => h("option", { value: text })),
    );
  }
  field.addEventListener("change", () => {
    value.value = "";
    offer();
  });
  value.addEventListener("input", offer);
  const read = () => (value.value.trim() ? `${field.value}=${value.value.trim()}` : null);
  return { element: h("div", { class: "condition" }, field, "is", value, known), read, offer };
}
