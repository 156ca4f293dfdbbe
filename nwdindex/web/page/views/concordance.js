// Every hit on a line of its own, or every unit behind a count.

import { changed, link, scopeOf } from "../address.js";
import { corpus } from "../api.js";
import { spoken } from "../conditions.js";
import { h, own } from "../dom.js";
import { counted, shortened, unitNoun, whole } from "../numbers.js";
import { panel } from "../panel.js";
import { choice, documentLink, empty, more, named, table, texts, toggle } from "../parts.js";
import { chip } from "../scope.js";

const [LEFT, RIGHT] = ["L1,L2,L3", "R1,R2,R3"];
const LONGEST_ALIGNED = 32;
const RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;

/** Matches that run from one term to another are too long to stand one below the other. */
function paragraphs({ hits }, { sort }, place) {
  const items = hits.map((hit) =>
    h(
      "li",
      null,
      documentLink(hit, place),
      corpus.fields.includes(sort) && [" ", h("small", null, own(hit.fields[sort]))],
      h(
        "p",
        { dir: "auto" },
        hit.match && [hit.left, " ", h("mark", null, hit.match)],
        /^[.,;:!?)]/.test(hit.right) ? "" : " ",
        hit.right,
      ),
    ),
  );
  return h("ol", { class: "passages stretches" }, items);
}

function lines({ hits }, { sort = "" }, place) {
  const placeOf = ({ number, position }) => link("document", { number, position, ...place });
  const heading = (text, key) =>
    h(
      "a",
      {
        id: `sort-${text}`,
        href: changed({ sort: key }),
        title: "Sort by this",
        "aria-current": key === sort && "true",
      },
      text,
    );
  const cut = (text) => h("div", null, h("span", null, own(text)));
  const columns = [
    [
      heading("document", ""),
      (hit) => h("a", { href: placeOf(hit), title: hit.title ?? hit.id }, cut(hit.title ?? hit.id)),
      "source",
    ],
    corpus.fields.includes(sort) && [
      heading(sort, sort),
      (hit) => own(shortened(hit.fields[sort], 20)),
      "field",
    ],
    [heading("before", LEFT), (hit) => cut(hit.left), "before"],
    [
      heading("match", "match"),
      (hit) => h("a", { href: placeOf(hit) }, h("mark", null, own(hit.match))),
      "match",
    ],
    [heading("after", RIGHT), (hit) => cut(hit.right), "after"],
  ];
  // What comes before a match in Hebrew or Arabic stands to its right.
  const backwards =
    hits.filter((hit) => RIGHT_TO_LEFT.test(hit.match + hit.right)).length > hits.length / 2;
  return table(columns, hits, { class: "lines", dir: backwards ? "rtl" : "ltr" });
}

/** What a followed number has narrowed the lines to, beyond the sub-corpus. */
function restrictions({ only, only_within, rest, beside, spelt }) {
  const side = [...only.map(spoken), ...(only_within ? [`containing ${only_within}`] : [])];
  const wider = { only: null, only_within: null, rest: null };
  return [
    side.length > 0 && chip(`${rest ? "other than " : ""}${side.join("; ")}`, wider),
    beside && chip(`beside ${beside}`, { beside: null }),
    spelt && chip(`spelt ${spelt}`, { spelt: null }),
  ];
}

export function concordance(question, { terms }) {
  const { unit, sort, random, seed = 0, show, beside, spelt, only, only_within, rest } = question;
  const limit = Number(question.limit ?? 100);
  const hasHits = terms.length === 1 && terms[0].has_hits;
  const each = question.each ?? (hasHits ? "hit" : "unit");
  const orders = [
    ["", "document"],
    [LEFT, "words before"],
    ["match", "match"],
    [RIGHT, "words after"],
    ...corpus.fields.map((name) => [name, name]),
  ];
  const kinds = [
    ["hit", beside ? "meeting" : "hit"],
    !beside && !spelt && ["unit", unitNoun(unit)],
    (unit !== "document" || each === "document") && ["document", "document"],
  ].filter(Boolean);
  const layers = corpus.layers.filter((name) => name !== "word").map((name) => [name, name]);
  const span = beside && { left: Number(question.left ?? 5), right: Number(question.right ?? 5) };
  const all = {
    terms: texts(terms),
    unit,
    each,
    beside,
    ...span,
    spelt,
    only,
    only_within,
    rest: Boolean(rest),
    context: 12,
    sort,
    show,
    ...(random && { sample: limit, seed: Number(seed) }),
    ...scopeOf(question),
  };
  return panel({
    title: [named(terms), " in context"],
    controls: [
      choice("Sort by", "sort", orders, sort ?? ""),
      hasHits && choice("A line for each", "each", kinds, each),
      layers.length > 0 && choice("Show", "show", [["", "no layer"], ...layers], show ?? ""),
      toggle("a random sample", "random", random),
      random && h("a", { id: "again", href: changed({ seed: Number(seed) + 1 }) }, "Draw another"),
      restrictions(question),
    ],
    command: "concordance",
    body: { ...all, limit },
    whole: all,
    quiet: /^cut short/,
    draw(answer) {
      const { total, hits, position_layer } = answer;
      const noun = answer.counted === "units" ? unitNoun(answer.unit) : answer.counted.slice(0, -1);
      if (!total) return empty(`There is no such ${noun}.`);
      const isCut = hits.length < total;
      const listed =
        isCut &&
        `, of which these are ${random ? "a sample of" : "the first"} ${whole(hits.length)}`;
      const layout = hits.every((hit) => hit.match && hit.match.length <= LONGEST_ALIGNED)
        ? lines
        : paragraphs;
      return [
        h("p", { class: "about" }, counted(total, noun), listed, "."),
        layout(answer, question, { beside, position_layer, unit: answer.unit }),
        more("limit", limit, isCut),
      ];
    },
  });
}
