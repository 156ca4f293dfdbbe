// The question lives in the address: #view?t=horse&t=rider&unit=sentence&where=year=2020
// Every move is therefore a link, and back, bookmarks and new tabs need nothing more.

const LISTS = { t: "terms", where: "where", trail: "trail" };
const KEPT = ["terms", "unit", "where", "within", "inflections"];

export const defaults = { unit: "document" };

export function current() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  const given = new URLSearchParams(query);
  const lists = Object.entries(LISTS).map(([key, name]) => [name, given.getAll(key)]);
  return {
    ...defaults,
    ...Object.fromEntries([...given, ...lists]),
    t: null,
    view: view || "home",
  };
}

function written({ view, ...question }) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(question)) {
    for (const item of [value].flat()) {
      if (item != null && item !== "") query.append(name === "terms" ? "t" : name, item);
    }
  }
  return `#${view}?${query}`;
}

/** The address of this very question, with some changes. */
export const changed = (changes) => written({ ...current(), ...changes });

/** The address of another view, which keeps the terms, the unit and the sub-corpus. */
export function link(view, changes = {}) {
  const now = current();
  return written({
    ...Object.fromEntries(KEPT.map((name) => [name, now[name]])),
    ...changes,
    view,
  });
}

export function go(address) {
  if (address === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = address;
}
