// From what is typed to the arguments of a request, and from a result's term back again.

import { corpus } from "./api.js";

const EXPRESSION = /["“”„]|\*|(^|[\s(])NOT\s|\s(AND|OR|NEAR(\/\d+)?)[\s(]/;
const WORD = /^(?!(AND|OR|NOT|NEAR)$)[\p{L}\p{M}\p{N}]+$/u;
// A comma parts terms, but not inside quotes or a number such as 1,000.
const ITEM = /(?:["“„][^"“”„]*["“”]|(?<=\d),(?=\d{3}\b)|[^,،，、\t\n])+/g;

/** The set of which a term names a member, if it does. */
export const setOf = (term) =>
  Object.keys(corpus.sets ?? {}).find((set) => term.startsWith(`${set}:`));

export const isTag = (term) => corpus.sets[setOf(term)]?.kind === "tags";

/** Whether a term has hits only within a unit. */
export const needsUnit = (term) => /\b(AND|NOT)[\s(]/.test(term);

export const split = (text) => (text.match(ITEM) ?? []).map((t) => t.trim()).filter(Boolean);

function quoted(term) {
  const name = setOf(term) ? `${setOf(term)}:` : "";
  return `${name}"${term.slice(name.length).replace(/["“”„]/g, name ? '""' : " ")}"`;
}

/** A plain term, as it must be typed so as to be read as that one term. */
export const typed = (term) =>
  EXPRESSION.test(term) || split(term).length > 1 ? quoted(term) : term;

/** A term as a part of an expression, in which a phrase needs quotes. */
export const expression = (term) =>
  EXPRESSION.test(term) || WORD.test(term) ? term : quoted(term);

/** Where a word stands within `span` of a term's ends. NEAR measures between their starts. */
export function near(term, word, span) {
  const side = expression(term);
  if (needsUnit(term) || /\bNEAR\//.test(term)) return `(${side}) AND ${expression(word)}`;
  const isOne = /^[^\s"]+$|^[^\s"]*"[^"]*"$/.test(side);
  const longer = isOne && !setOf(term) ? side.split(/\s+/).length - 1 : 0;
  return `${isOne ? side : `(${side})`} NEAR/${span + longer} ${expression(word)}`;
}

/** If one term is an expression then all are sent as such. */
export const asked = (terms) =>
  terms.some((term) => EXPRESSION.test(term))
    ? { terms: terms.map(expression), query: true }
    : { terms };

export function askedOne(term) {
  const { terms, query } = asked([term]);
  return { term: terms[0], query };
}

/** The sub-corpus, and how words are read in it. */
export const scopeOf = ({ where, within, inflections }) => ({
  where: where.length ? where : undefined,
  within,
  inflections: inflections ? true : undefined,
});
