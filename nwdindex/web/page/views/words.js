// The commonest words and phrases.

import { link, scopeOf } from "../address.js";
import { corpus } from "../api.js";
import { h, own } from "../dom.js";
import { unitNoun, whole } from "../numbers.js";
import { panel } from "../panel.js";
import {
  amongChoice,
  choice,
  countColumn,
  empty,
  entry,
  evidence,
  labelled,
  more,
  numbers,
  rowsOf,
  scores,
  stopChoice,
  stopList,
  table,
  toggle,
} from "../parts.js";

const termColumn = (heading, changes = {}) => [
  heading,
  ({ term }) =>
    h("a", { href: link("neighbors", { terms: [term.text], ...changes }) }, labelled(term)),
  "term",
];

const countBars = (heading, rows, name) =>
  scores(
    heading,
    rows,
    (row) => row,
    (row) => row[name],
    (row) => evidence(row[name], row.leads[name]),
  );

const stopped = (name, isChosen) =>
  corpus.stop_list && toggle("without function words", name, isChosen);

function common(question, top) {
  const { unit, among, content } = question;
  return panel({
    title: among ? ["The commonest of ", own(among)] : "The commonest words",
    controls: [amongChoice(among), !among && stopped("content", content)],
    command: "terms",
    body: {
      top,
      unit,
      among,
      stop_words: content && !among && corpus.stop_list,
      ...scopeOf(question),
    },
    draw(answer) {
      const rows = rowsOf(answer, "terms");
      if (!rows.length) return empty("There are none in these documents.");
      const columns = [
        termColumn("term", { among }),
        countColumn("occurrences", "occurrences", "number minor"),
        unit !== "document" &&
          countColumn(h("abbr", { title: "The documents that hold it" }, "range"), "range"),
        countBars(`${unitNoun(unit)}s`, rows, "f"),
      ];
      return [table(columns, rows), more("top", top, rows.length === top)];
    },
  });
}

function phrases(question, top) {
  const { pattern, size = "2", unit, filled } = question;
  // Whoever writes a pattern wants all that fits it, unless they say otherwise.
  const asked = pattern
    ? { pattern, stop_words: filled && corpus.stop_list }
    : { size, stop_words: stopList({ all: question.all, among: null }) };
  return panel({
    title: "The commonest phrases",
    controls: [
      !pattern && choice("Words", "size", numbers(2, 3, 4, 5), size),
      entry("Pattern", "pattern", pattern, "freedom of *"),
      pattern ? stopped("filled", filled) : stopChoice({ all: question.all, among: null }),
    ],
    command: "phrases",
    body: { ...asked, top, unit, ...scopeOf(question) },
    draw(answer) {
      const rows = rowsOf(answer, "phrases");
      const total =
        pattern && h("p", { class: "about" }, `Hits of the pattern: ${whole(answer.total)}.`);
      if (!rows.length)
        return [
          total,
          empty(pattern ? "No phrase is left to list." : "There are none in these documents."),
        ];
      const columns = [termColumn("phrase"), countBars("occurrences", rows, "occurrences")];
      return [total, table(columns, rows), more("top", top, rows.length === top)];
    },
  });
}

export function words(question) {
  const top = Number(question.top ?? 30);
  return h("div", { class: "columns" }, common(question, top), phrases(question, top));
}
