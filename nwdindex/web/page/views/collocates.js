// The words that stand beside a term.

import { changed } from "../address.js";
import { h } from "../dom.js";
import { counted, decimal, whole } from "../numbers.js";
import { panel } from "../panel.js";
import {
  amongChoice,
  choice,
  chosenTerm,
  empty,
  evidence,
  labelled,
  more,
  named,
  numbers,
  scores,
  stopChoice,
  stopList,
  table,
  termChoice,
  unknown,
} from "../parts.js";
import { askedOne, near, needsUnit, scopeOf, typed } from "../terms.js";

const MEASURES = new Map([
  ["logdice", "logDice"],
  ["mi", "MI"],
  ["tscore", "t-score"],
  ["g2", "G²"],
]);

/** A small bar for each position, with a rule where the term stands. */
function positions(row, span) {
  const places = Array.from({ length: span }, (_, at) => at + 1);
  const sides = [places.map((at) => `L${at}`).reverse(), places.map((at) => `R${at}`)];
  const most = Math.max(...sides.flat().map((name) => row[name]));
  const bar = (name) =>
    h("span", {
      title: `${name}: ${whole(row[name])}`,
      style: { height: `${(100 * row[name]) / most}%` },
    });
  const said = `${whole(row.left)} before, ${whole(row.right)} after`;
  return h(
    "span",
    { class: "positions", role: "img", "aria-label": said, title: said },
    sides[0].map(bar),
    h("i"),
    sides[1].map(bar),
  );
}

export function collocates(question) {
  const { terms, measure, among } = question;
  const [term, span, top] = [
    chosenTerm(question),
    Number(question.span ?? 5),
    Number(question.top ?? 30),
  ];
  const found = panel({
    title: ["Beside ", named([term])],
    controls: [
      termChoice(terms, term),
      choice("Words either side", "span", numbers(1, 2, 3, 5, 10), String(span)),
      choice("Measure", "measure", [...MEASURES], measure ?? "logdice"),
      amongChoice(among),
      !among && stopChoice(question),
    ],
    command: "collocates",
    body: {
      ...askedOne(term),
      left: span,
      right: span,
      measure,
      top,
      among,
      unit: needsUnit(term) ? question.unit : undefined,
      stop_words: among ? undefined : stopList(question),
      ...scopeOf(question),
    },
    draw(answer, signal) {
      const rows = answer.collocates;
      if (!answer.hits) return unknown([term], signal);
      if (!rows.length) return empty("Nothing stands beside it often enough.");
      const columns = [
        [
          "term",
          (row) =>
            h("a", { href: changed({ terms: [typed(row.term)], top: null }) }, labelled(row.term)),
          "term",
        ],
        ["before | after", (row) => positions(row, span), "middle"],
        [
          "beside it",
          (row) =>
            evidence(row.total, "concordance", { terms: [near(term, typed(row.term), span)] }),
          "number",
        ],
        [
          "in all",
          (row) => evidence(row.occurrences, "concordance", { terms: [typed(row.term)] }),
          "number minor",
        ],
        scores(
          MEASURES.get(answer.measure),
          rows,
          (row) => row[answer.measure],
          undefined,
          (score) => decimal(score, 2),
        ),
      ];
      const size = h("p", { class: "about" }, "Around its ", counted(answer.hits, "hit"), ".");
      return [size, table(columns, rows), more("top", top, rows.length === top)];
    },
  });
  return h("div", { class: "single" }, found);
}
