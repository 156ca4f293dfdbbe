// The commonest words and phrases.

import { changed, go, link } from "../address.js";
import { h, own } from "../dom.js";
import { unitNoun } from "../numbers.js";
import { panel } from "../panel.js";
import {
  amongChoice,
  choice,
  empty,
  evidence,
  labelled,
  more,
  numbers,
  scores,
  stopChoice,
  stopList,
  table,
} from "../parts.js";
import { scopeOf, typed } from "../terms.js";

const termsOf = (row) => ({ terms: [typed(row.term)] });

function common(question, top) {
  const { unit, among } = question;
  return panel({
    title: among ? ["The commonest of ", own(among)] : "The commonest words",
    controls: amongChoice(among),
    command: "terms",
    body: { top, unit, among, ...scopeOf({ ...question, inflections: false }) },
    draw({ terms: rows }) {
      if (!rows.length) return empty("There are none in these documents.");
      const columns = [
        [
          "term",
          (row) =>
            h("a", { href: link("neighbors", { ...termsOf(row), among }) }, labelled(row.term)),
          "term",
        ],
        scores(
          `${unitNoun(unit)}s`,
          rows,
          (row) => row,
          (row) => row.f,
          (row) => evidence(row.f, "counts", { ...termsOf(row), inflections: null }),
        ),
      ];
      return [table(columns, rows), more("top", top, rows.length === top)];
    },
  });
}

function phrases(question, top) {
  const { pattern, size = "2" } = question;
  const box = h("input", {
    id: "pattern",
    dir: "auto",
    value: pattern,
    placeholder: "freedom of *",
    size: 14,
  });
  function onsubmit(event) {
    event.preventDefault();
    go(changed({ pattern: box.value.trim() }));
  }
  return panel({
    title: "The commonest phrases",
    controls: [
      !pattern && choice("Words", "size", numbers(2, 3, 4, 5), size),
      h("form", { onsubmit }, h("label", null, "Pattern", box)),
      stopChoice(question),
    ],
    command: "phrases",
    body: {
      ...(pattern ? { pattern } : { size }),
      top,
      stop_words: stopList(question),
      ...scopeOf({ ...question, inflections: false }),
    },
    draw({ phrases: rows }) {
      if (!rows.length)
        return empty(
          pattern ? "No phrase fits this pattern." : "There are none in these documents.",
        );
      const hits = (row) => ({ ...termsOf(row), inflections: null });
      const columns = [
        [
          "phrase",
          (row) => h("a", { href: link("neighbors", termsOf(row)) }, own(row.term)),
          "term",
        ],
        scores(
          "occurrences",
          rows,
          (row) => row,
          (row) => row.occurrences,
          (row) => evidence(row.occurrences, "concordance", hits(row)),
        ),
      ];
      return [table(columns, rows), more("top", top, rows.length === top)];
    },
  });
}

export function words(question) {
  const top = Number(question.top ?? 30);
  return h("div", { class: "columns" }, common(question, top), phrases(question, top));
}
