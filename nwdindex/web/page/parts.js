// What several views are made of.

import { changed, follow, go, link } from "./address.js";
import { corpus } from "./api.js";
import { h, joined, own } from "./dom.js";
import { decimal, whole } from "./numbers.js";

// The server describes a term by its `text` as one would type it, its `name` for people, and for
// a member of a set its `id`.

export const empty = (...words) => h("p", { class: "empty" }, words);

export const texts = (terms) => terms.map((term) => term.text);

export const named = (terms) =>
  joined(
    terms.map((term) => h("i", null, own(term.name))),
    ", ",
  );

export const labelled = ({ name, id }) => [own(name), id && [" ", h("small", null, own(id))]];

/** A count, which leads to the lines that it counts. */
export const evidence = (count, lead) => leading(count, follow("concordance", lead));

/** The address at which the terms of a lead have their counts, their distance and passages. */
export const countsOf = (lead) => follow("counts", { ...lead, each: null });

export const leading = (count, href) =>
  count ? h("a", { class: "count", href, title: "See what was counted" }, whole(count)) : "0";

export const documentLink = (hit, changes) =>
  h(
    "a",
    { href: link("document", { number: hit.number, position: hit.position, ...changes }) },
    own(hit.title ?? hit.id),
  );

/** The rows of an answer, each with its described `term`, and its `leads` by their columns. */
export const rowsOf = (answer, key) =>
  answer[key].map((row, at) => ({
    ...row,
    term: answer.names[row.term],
    leads: Object.fromEntries(Object.entries(answer.leads).map(([name, own]) => [name, own[at]])),
  }));

/** A column of counts. */
export const countColumn = (heading, name, kind = "number") => [
  heading,
  (row) => evidence(row[name], row.leads[name]),
  kind,
];

/** What chance would give: the score if that is known, and else the joint count. */
export const byChance = (measure, { chance, expected }) =>
  measure === "nwd" ? `NWD ${decimal(chance)}` : `${decimal(expected, 1)} together`;

/** Columns are [heading, cell of a row, class]. */
export function table(columns, rows, attributes = null) {
  const shown = columns.filter(Boolean);
  const head = shown.map(([heading, , kind]) => h("th", { scope: "col", class: kind }, heading));
  const body = rows.map((row) =>
    h(
      "tr",
      null,
      shown.map(([, cell, kind]) => h("td", { class: kind }, cell(row))),
    ),
  );
  const whole = h(
    "table",
    attributes,
    h("thead", null, h("tr", null, head)),
    h("tbody", null, body),
  );
  return h("div", { class: "scrolls" }, whole);
}

/** A column of scores, each with a bar whose length is its `strength` beside the strongest. */
export function scores(heading, rows, score, strength = score, write = decimal) {
  const most = rows.reduce((most, row) => Math.max(most, strength(row) || 0), 0) || 1;
  const bar = (row) =>
    h("span", { style: { width: `${(100 * Math.max(strength(row), 0)) / most}%` } });
  return [heading, (row) => [write(score(row)), h("span", { class: "bar" }, bar(row))], "score"];
}

/** A menu that sets one part of the address. Options are [value, text]. */
export function choice(label, name, options, value, alsoChanged = {}) {
  const all = options.some(([own]) => own === value) ? options : [...options, [value, value]];
  const onchange = ({ target }) => go(changed({ [name]: target.value, ...alsoChanged }));
  const items = all.map(([own, text]) =>
    h("option", { value: own, selected: own === value }, text),
  );
  return h("label", null, label, h("select", { id: `set-${name}`, onchange }, items));
}

export const numbers = (...values) => values.map((value) => [String(value), String(value)]);

export function toggle(label, name, value) {
  const onchange = ({ target }) => go(changed({ [name]: target.checked ? 1 : null }));
  const box = h("input", {
    type: "checkbox",
    id: `set-${name}`,
    checked: Boolean(value),
    onchange,
  });
  return h("label", null, box, label);
}

export const measureChoice = (value) =>
  choice(
    "Measure",
    "measure",
    Object.entries(corpus.measures).map(([name, m]) => [name, m.title]),
    value,
  );

export const measureTitle = (name) => corpus.measures[name]?.title ?? name;

/** A box that sets one part of the address. */
export function entry(label, name, value, placeholder) {
  const box = h("input", { id: name, dir: "auto", value, placeholder, size: 20 });
  function onsubmit(event) {
    event.preventDefault();
    go(changed({ [name]: box.value.trim() }));
  }
  return h("form", { onsubmit }, h("label", null, label, box));
}

/** Words, the members of one of the index's sets, or the words that fit a bracket. */
export function amongChoice(value = "") {
  const sets = Object.keys(corpus.sets).map((name) => [name, name]);
  const isSet = Object.hasOwn(corpus.sets, value);
  const example = corpus.layers.includes("upos") ? '[upos="NOUN"]' : '[pos="N.*"]';
  return [
    sets.length > 0 && choice("Among", "among", [["", "words"], ...sets], isSet ? value : ""),
    corpus.layers.length > 0 && !isSet && entry("Words that fit", "among", value, example),
  ];
}

export const stopList = ({ all, among }) => (all || among ? null : corpus.stop_list);

export const stopChoice = ({ all, among }) =>
  corpus.stop_list && !among && toggle("with function words", "all", all);

/** For a view of one term, when several have been typed. */
export const termChoice = (terms, term) =>
  terms.length > 1 &&
  choice(
    "Term",
    "of",
    terms.map((own) => [own.text, own.name]),
    term.text,
  );

export const chosenTerm = (terms, { of }) => terms.find((term) => term.text === of) ?? terms[0];

export const more = (name, shown, isCut) =>
  isCut &&
  h(
    "p",
    { class: "more" },
    h("a", { id: `more-${name}`, href: changed({ [name]: 4 * shown }) }, "Show more"),
  );

/** The server's doubt about what was typed, with what may have been meant. */
export function hint({ about, says, offers }) {
  const links = offers.map(({ name, id, terms, within }) =>
    h("a", { href: changed(terms ? { terms } : { within }) }, labelled({ name, id })),
  );
  const question = links.length > 0 && [" Did you mean ", joined(links, " or "), "?"];
  return h("p", { class: "unknown" }, named(about.map((name) => ({ name }))), ` ${says}`, question);
}
