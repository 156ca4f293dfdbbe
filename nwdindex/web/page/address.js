// The question lives in the address: #view?t=horse&t=rider&unit=sentence&where=year=2020
// Every move is therefore a link, and back, bookmarks and new tabs need nothing more.

const LISTS = ["terms", "where", "group", "trail", "target", "reference", "only"];
const SCOPE = ["where", "within", "group", "inflections", "layer"];
const KEPT = ["terms", "unit", ...SCOPE, "measure", "target", "target_within", "reference"];

export const defaults = { unit: "document" };

const keyOf = (name) => (name === "terms" ? "t" : name);

/** @returns {Record<string, any>} */
export function current() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  const given = new URLSearchParams(query);
  const lists = LISTS.map((name) => [name, given.getAll(keyOf(name))]);
  return {
    ...defaults,
    ...Object.fromEntries([...given, ...lists]),
    t: null,
    view: view || "home",
  };
}

/** @param {Record<string, any>} question */
function written({ view, ...question }) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(question)) {
    for (const item of [value].flat()) {
      if (item != null && item !== "") query.append(keyOf(name), item);
    }
  }
  return `#${view}?${query}`;
}

const picked = (question, names) => Object.fromEntries(names.map((name) => [name, question[name]]));

/** The address of this very question, with some changes. */
export const changed = (changes) => written({ ...current(), ...changes });

/** The address of another view, which keeps the terms, the sub-corpus and what was chosen. */
export const link = (view, changes = {}) =>
  written({ ...picked(current(), KEPT), ...changes, view });

/** The address of a lead. The server gives one with each number, and it says all of its scope. */
export const follow = (view, lead) => link(view, { ...picked({}, SCOPE), ...lead });

/** The sub-corpus, and how words are read in it, as a request has them. */
export const scopeOf = (question) => ({
  ...picked(question, SCOPE),
  inflections: Boolean(question.inflections),
});

export function go(address) {
  if (address === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = address;
}
