// The words that stand beside a term.

import { changed, scopeOf } from "../address.js";
import { h } from "../dom.js";
import { decimal, unitNoun, whole } from "../numbers.js";
import { panel } from "../panel.js";
import {
  amongChoice,
  choice,
  chosenTerm,
  countColumn,
  empty,
  evidence,
  labelled,
  more,
  named,
  numbers,
  rowsOf,
  scores,
  stopChoice,
  stopList,
  table,
  termChoice,
} from "../parts.js";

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

export function collocates(question, { terms }) {
  const { rank, among, unit } = question;
  const term = chosenTerm(terms, question);
  const [span, top] = [Number(question.span ?? 5), Number(question.top ?? 30)];
  const found = panel({
    title: ["Beside ", named([term])],
    controls: [
      termChoice(terms, term),
      choice("Words either side", "span", numbers(1, 2, 3, 5, 10), String(span)),
      choice("Measure", "rank", [...MEASURES], rank ?? "logdice"),
      amongChoice(among),
      stopChoice(question),
    ],
    command: "collocates",
    body: {
      term: term.text,
      left: span,
      right: span,
      measure: rank,
      top,
      among,
      unit,
      stop_words: stopList(question),
      ...scopeOf(question),
    },
    draw(answer) {
      const { hits, measure } = answer;
      const rows = rowsOf(answer, "collocates");
      if (!hits) return empty("It has no hits.");
      if (!rows.length) return empty("Nothing stands beside it often enough.");
      const next = (row) => changed({ terms: [row.term.text], top: null });
      const columns = [
        ["term", (row) => h("a", { href: next(row) }, labelled(row.term)), "term"],
        ["before | after", (row) => positions(row, span), "middle"],
        countColumn("beside it", "total"),
        countColumn("in all", "occurrences", "number minor"),
        scores(
          MEASURES.get(measure),
          rows,
          (row) => row[measure],
          undefined,
          (score) => decimal(score, 2),
        ),
      ];
      const size = [
        "Around its ",
        evidence(hits, answer.leads.hits),
        hits === 1 ? " hit" : " hits",
      ];
      return [
        h("p", { class: "about" }, size, `, within the ${unitNoun(unit)}.`),
        table(columns, rows),
        more("top", top, rows.length === top),
      ];
    },
  });
  return h("div", { class: "single" }, found);
}
