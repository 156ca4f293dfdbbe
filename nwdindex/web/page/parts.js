// What several views are made of.

import { changed, current, go, link } from "./address.js";
import { ask, corpus, labels } from "./api.js";
import { h, joined, own } from "./dom.js";
import { decimal, whole } from "./numbers.js";
import { askedOne, scopeOf, typed } from "./terms.js";

const MOST_EXPLAINED = 5;

export const empty = (...words) => h("p", { class: "empty" }, words);

export const nameOf = (term) => labels.get(term) ?? term;

export const named = (terms) =>
  joined(
    terms.map((term) => h("i", null, own(nameOf(term)))),
    ", ",
  );

/** A result's term, with its label if it is a tag or a concept. */
export const labelled = (term, label = labels.get(term)) =>
  label ? [own(label), " ", h("small", null, own(term))] : own(term);

/** A count, which leads to the units or the hits that it counts. */
export const evidence = (count, view, changes) =>
  count
    ? h(
        "a",
        { class: "count", href: link(view, changes), title: "See what was counted" },
        whole(count),
      )
    : "0";

export const documentLink = (hit, changes) =>
  h("a", { href: link("document", { number: hit.number, ...changes }) }, own(hit.title ?? hit.id));

/** Columns are [heading, cell of a row, class]. */
export function table(columns, rows, attributes) {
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

/** Words, or the members of one of the index's sets. */
export function amongChoice(value = "") {
  const sets = Object.keys(corpus.sets).map((name) => [name, name]);
  return sets.length > 0 && choice("Among", "among", [["", "words"], ...sets], value);
}

export const stopList = ({ all }) => (all ? undefined : (corpus.stop_list ?? undefined));

export const stopChoice = ({ all }) =>
  corpus.stop_list && toggle("with function words", "all", all);

/** For a view of one term, when several have been typed. */
export const termChoice = (terms, term) =>
  terms.length > 1 &&
  choice(
    "Term",
    "of",
    terms.map((own) => [own, nameOf(own)]),
    term,
  );

export const chosenTerm = ({ terms, of }) => (terms.includes(of) ? of : terms[0]);

export const more = (name, shown, isCut) =>
  isCut &&
  h(
    "p",
    { class: "more" },
    h("a", { id: `more-${name}`, href: changed({ [name]: 4 * shown }) }, "Show more"),
  );

/** That some terms do not occur, each with the spellings that do. */
export async function unknown(terms, signal) {
  const question = current();
  const place = scopeOf(question).where || question.within ? "this sub-corpus" : "the corpus";
  const lines = terms.slice(0, MOST_EXPLAINED).map(async (term) => {
    const close = await ask("suggest", askedOne(term), signal).catch(() => ({ terms: [] }));
    const offers = close.terms.map((word) => {
      const mended = question.terms.map((own) => (own === term ? typed(word) : own));
      return h("a", { href: changed({ terms: mended }) }, labelled(word));
    });
    const hint = offers.length > 0 && [" Did you mean ", joined(offers, " or "), "?"];
    return h("p", { class: "unknown" }, named([term]), ` does not occur in ${place}.`, hint);
  });
  const rest = terms.slice(MOST_EXPLAINED);
  const others = rest.length > 0 && h("p", { class: "unknown" }, "Nor do ", named(rest), ".");
  return [await Promise.all(lines), others];
}
