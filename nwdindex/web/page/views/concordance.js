// Every hit on a line of its own, or every unit behind a count.

import { changed, link } from "../address.js";
import { corpus } from "../api.js";
import { h, own } from "../dom.js";
import { counted, unitNoun, whole } from "../numbers.js";
import { panel } from "../panel.js";
import { choice, documentLink, empty, more, named, table, toggle, unknown } from "../parts.js";
import { asked, isTag, needsUnit, scopeOf } from "../terms.js";

const [LEFT, RIGHT] = ["L1,L2,L3", "R1,R2,R3"];
const LONGEST_ALIGNED = 32;
const RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;

const placeOf = ({ number, position }) => link("document", { number, position });

/** Matches that run from one term to another are too long to stand one below the other. */
function paragraphs({ hits }, { sort }) {
  const items = hits.map((hit) =>
    h(
      "li",
      null,
      documentLink(hit, { position: hit.position }),
      corpus.fields.includes(sort) && [" ", h("small", null, own(hit.fields[sort]))],
      h(
        "p",
        { dir: "auto" },
        hit.left,
        " ",
        h("mark", null, hit.match),
        /^[.,;:!?)]/.test(hit.right) ? "" : " ",
        hit.right,
      ),
    ),
  );
  return h("ol", { class: "passages stretches" }, items);
}

function lines({ hits }, { sort = "" }) {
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
    corpus.fields.includes(sort) && [heading(sort, sort), (hit) => cut(hit.fields[sort]), "source"],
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

export function concordance(question) {
  const { terms, unit, sort, random } = question;
  const limit = Number(question.limit ?? 100);
  const hasHits = terms.length === 1 && !isTag(terms[0]) && !needsUnit(terms[0]);
  const byUnit = !hasHits || question.units;
  const orders = [
    ["", "document"],
    [LEFT, "words before"],
    ["match", "match"],
    [RIGHT, "words after"],
    ...corpus.fields.map((name) => [name, name]),
  ];
  return panel({
    title: [named(terms), " in context"],
    controls: [
      choice("Sort by", "sort", orders, sort ?? ""),
      hasHits &&
        choice(
          "A line for each",
          "units",
          [
            ["", "hit"],
            ["1", unitNoun(unit)],
          ],
          question.units ?? "",
        ),
      toggle("a random sample", "random", random),
    ],
    command: "concordance",
    body: {
      ...asked(terms),
      unit: byUnit ? unit : undefined,
      context: 12,
      sort,
      [random ? "sample" : "limit"]: limit,
      ...scopeOf(question),
    },
    quiet: /^cut short/,
    async draw(answer, signal) {
      const { total, hits } = answer;
      if (!total)
        return terms.length > 1
          ? empty(`No ${unitNoun(unit)} holds them all.`)
          : unknown(terms, signal);
      const isCut = hits.length < total;
      const listed =
        isCut &&
        `, of which these are ${random ? "a sample of" : "the first"} ${whole(hits.length)}`;
      const size = h(
        "p",
        { class: "about" },
        counted(total, byUnit ? unitNoun(unit) : "hit"),
        listed,
        ".",
      );
      const layout = hits.every((hit) => hit.match && hit.match.length <= LONGEST_ALIGNED)
        ? lines
        : paragraphs;
      return [size, layout(answer, question), more("limit", limit, isCut)];
    },
  });
}
