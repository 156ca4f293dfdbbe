// The words nearest to a term, each of which leads on to its own.

import { changed } from "../address.js";
import { corpus } from "../api.js";
import { h, joined, own } from "../dom.js";
import { unitNoun } from "../numbers.js";
import { panel, section } from "../panel.js";
import {
  amongChoice,
  chosenTerm,
  empty,
  evidence,
  labelled,
  measureChoice,
  measureTitle,
  more,
  nameOf,
  named,
  scores,
  table,
  termChoice,
  unknown,
} from "../parts.js";
import { askedOne, scopeOf, typed } from "../terms.js";

const LONGEST_TRAIL = 8;

function ranking(term, trail, top, heading) {
  return async (answer, signal) => {
    const { neighbors: rows, measure, unit } = answer;
    if (!answer.f) return unknown([term], signal);
    if (!rows.length) return empty("Nothing occurs with it often enough. Try a larger unit.");
    const next = (row) =>
      changed({
        terms: [typed(row.term)],
        trail: [...trail, term].slice(-LONGEST_TRAIL),
        top: null,
      });
    const isDistance = corpus.measures[measure]?.distance ?? true;
    const strength = (row) =>
      measure === "fisher" ? -row.log10_p : isDistance ? 1 - row[measure] : row[measure];
    const columns = [
      ["term", (row) => h("a", { href: next(row) }, labelled(row.term)), "term"],
      [
        `${unitNoun(unit)}s`,
        (row) => evidence(row.f, "counts", { terms: [typed(row.term)], unit }),
        "number",
      ],
      [
        "together",
        (row) => evidence(row.joint, "counts", { terms: [term, typed(row.term)], unit }),
        "number",
      ],
      scores(heading ?? measureTitle(measure), rows, (row) => row[measure], strength),
    ];
    return [table(columns, rows), more("top", top, rows.length === top)];
  };
}

export function neighbors(question) {
  const { terms, trail, unit, measure, among } = question;
  const [term, top, scope] = [chosenTerm(question), Number(question.top ?? 20), scopeOf(question)];
  const body = { ...askedOne(term), top: question.top && top, ...scope };
  const steps = trail.map((step, at) =>
    h("a", { href: changed({ terms: [step], trail: trail.slice(0, at) }) }, own(nameOf(step))),
  );
  const meeting = panel({
    title: ["Found with ", named([term])],
    about: `What shares its ${unitNoun(unit)}s more than chance would have it.`,
    command: "neighbors",
    body: { ...body, unit, measure, among },
    draw: ranking(term, trail, top),
  });
  const alike = {
    title: ["Used like ", named([term])],
    about: "Words with like contexts, which also share its passages of 200 words.",
  };
  // Each sub-corpus needs profiles of its own, which is too much work to start unasked.
  const likeness =
    (scope.where || scope.within) && !question.alike
      ? section(
          alike,
          empty(
            h("a", { href: changed({ alike: 1 }) }, "Learn them from this sub-corpus"),
            ", which can take half a minute.",
          ),
        )
      : panel({
          ...alike,
          command: "neighbors",
          body,
          draw: ranking(term, trail, top, "distance"),
        });
  return [
    h(
      "div",
      { class: "controls" },
      termChoice(terms, term),
      measureChoice(measure ?? "nwd"),
      amongChoice(among),
      trail.length > 0 && h("p", { class: "trail" }, joined([...steps, own(nameOf(term))], " → ")),
    ),
    h("div", { class: "columns" }, meeting, !among && likeness),
  ];
}
