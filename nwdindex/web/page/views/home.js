// What the corpus is, and some questions that work on it.

import { link } from "../address.js";
import { ask, corpus } from "../api.js";
import { fill, h, joined, own } from "../dom.js";
import { counted, shortened, whole } from "../numbers.js";
import { section } from "../panel.js";
import { documentLink, empty, named as namedTerms } from "../parts.js";

const WAYS = [
  ["civil war", "a phrase"],
  ["horse, rider", "two terms"],
  ["hors*", "any word that starts so"],
  ['car OR "motor car"', "either; there are AND and NOT too"],
  ["bank NEAR/5 river", "within five words"],
  ["=horses", "this very form, even with inflections"],
  ['[word=".*ness"]', "a token pattern"],
];
const TAGGED_WAY = ['[lemma="go"] []', "a pattern of layers"];

const named = (words) => namedTerms(words.map((name) => ({ name })));

const definitions = (pairs) =>
  h(
    "dl",
    null,
    pairs.filter(Boolean).map(([name, meaning]) => [h("dt", null, name), h("dd", null, meaning)]),
  );

/** An element that is filled when its content comes. The page is of use without it. */
function later(element, content) {
  content.then(
    (found) => fill(element, found),
    () => fill(element),
  );
  return element;
}

async function questions() {
  const { groups } = await ask("examples", {});
  if (!groups[0]?.length) return [];
  const [[x, y], [second], [third]] = [0, 1, 2].map((at) => groups[at % groups.length]);
  const all = groups.flat();
  const [field] = corpus.fields;
  return [
    y && ["counts", { terms: [x, y] }, "How close are ", named([x]), " and ", named([y]), "?"],
    ["neighbors", { terms: [second] }, "Which words are nearest to ", named([second]), "?"],
    ["concordance", { terms: [third] }, "How is ", named([third]), " used?"],
    ["collocates", { terms: [x] }, "What stands beside ", named([x]), "?"],
    field && [
      "trends",
      { terms: [...new Set([x, second, third])] },
      "Where are ",
      named([...new Set([x, second, third])]),
      " most frequent?",
    ],
    all.length > 3 && [
      "list",
      { terms: all },
      "How do ",
      named(all.slice(0, 2)),
      ` and ${all.length - 2} more fall into groups?`,
    ],
    field && ["keywords", { terms: [] }, "Which words set some documents apart?"],
  ].filter(Boolean);
}

const offered = (found) =>
  found.map(([view, changes, ...words]) =>
    h("li", null, h("a", { href: link(view, changes) }, words)),
  );

/** In place of a view that has no terms yet. */
export function invitation(purpose, view) {
  const examples = ask("examples", {}).then(({ groups }) => {
    const words = groups.map(([word]) => word).filter(Boolean);
    const links = words.map((word) => h("a", { href: link(view, { terms: [word] }) }, own(word)));
    return links.length > 0 && [" Try ", joined(links, " or "), "."];
  });
  return empty(`Type terms above, to see ${purpose}.`, later(h("span"), examples));
}

function fieldSummary(field) {
  const summary = ask("values", { field }).then(({ total, range, kind, values }) => {
    if (kind !== "text") return [own(range[0]), " to ", own(range[1])];
    const isCut = total == null || total > 5;
    const first = values.slice(0, isCut ? 3 : 5).map((value) => own(shortened(value, 28)));
    return [joined(first, ", "), isCut && ` and ${total ? whole(total - 3) : "many"} more`];
  });
  return [own(field), later(h("span"), summary)];
}

const titles = ({ documents }) => documents.map((own) => documentLink(own, { terms: [] }));

export function home() {
  const { settings, sources } = corpus;
  const reading = [
    settings.keep_case ? "case counts" : "case is ignored",
    settings.fold_accents ? "accents are ignored" : "accents count",
    settings.stem && `${settings.stem} stems`,
    !corpus.text && "the text is not stored",
  ];
  const unlisted = sources.total - sources.names.length;
  const facts = definitions([
    sources.names.length > 0 && [
      "sources",
      [joined(sources.names.map(own), ", "), unlisted > 0 && ` and ${whole(unlisted)} more`],
    ],
    ["documents", later(h("span", { class: "titles" }), ask("titles", {}).then(titles))],
    corpus.layers.length > 0 && ["layers", joined(corpus.layers.map(own), ", ")],
    ["words", reading.filter(Boolean).join(", ")],
    ...corpus.fields.map(fieldSummary),
    ...Object.entries(corpus.sets).map(([name, { kind }]) => [
      own(`${name}:`),
      h("a", { href: link("words", { among: name }) }, `a set of ${kind}`),
    ]),
    ["fingerprint", h("code", null, corpus.fingerprint.slice(0, 12))],
  ]);
  const size = `${counted(corpus.documents, "document")}, with ${counted(corpus.tokens, "word")} of which ${whole(corpus.terms)} are different.`;
  return [
    h("h1", null, own(corpus.name)),
    h("p", { class: "lead" }, size),
    h(
      "p",
      { class: "preface" },
      "The Normalized Web Distance (NWD) says how closely terms keep company here. It is 0 for terms that always occur together, and grows as they meet less often. Beside it stands the value that chance alone would give.",
    ),
    h(
      "div",
      { class: "columns" },
      section(
        { title: "Questions to start with" },
        later(
          h("ul", { class: "questions" }, empty("Looking for some…")),
          questions().then(offered),
        ),
      ),
      h(
        "div",
        null,
        section({ title: "The corpus" }, facts),
        section(
          { title: "What you can type" },
          definitions(
            [...WAYS, ...(corpus.layers.includes("lemma") ? [TAGGED_WAY] : [])].map(
              ([way, meaning]) => [h("code", null, way), meaning],
            ),
          ),
        ),
      ),
    ),
  ];
}
