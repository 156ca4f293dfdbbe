// The words nearest to a term, each of which leads on to its own.

import { changed, scopeOf } from "../address.js";
import { corpus } from "../api.js";
import { h, joined, own } from "../dom.js";
import { decimal, score, unitNoun } from "../numbers.js";
import { panel, section } from "../panel.js";
import {
  amongChoice,
  chosenTerm,
  countColumn,
  countsOf,
  empty,
  labelled,
  leading,
  measureChoice,
  measureTitle,
  more,
  named,
  rowsOf,
  scores,
  table,
  termChoice,
} from "../parts.js";

const LONGEST_TRAIL = 8;

function ranking(term, trail, top, heading = null) {
  return (answer) => {
    const { measure, unit } = answer;
    const rows = rowsOf(answer, "neighbors");
    if (!answer.f) return empty(`No ${unitNoun(unit)} holds it.`);
    if (!rows.length) return empty("Nothing occurs with it often enough. Try a larger unit.");
    const next = (row) =>
      changed({
        terms: [row.term.text],
        trail: [...trail, term.text].slice(-LONGEST_TRAIL),
        top: null,
      });
    const isDistance = corpus.measures[measure]?.distance ?? true;
    const strength = (row) =>
      measure === "fisher" ? -row.log10_p : isDistance ? 1 - row[measure] : row[measure];
    const expected = (row) => [decimal(row.expected, 1), row.joint < row.expected && " ↓"];
    const columns = [
      ["term", (row) => h("a", { href: next(row) }, labelled(row.term)), "term"],
      countColumn(`${unitNoun(unit)}s`, "f", "number minor"),
      ["together", (row) => leading(row.joint, countsOf(row.leads.joint)), "number"],
      measure === "nwd"
        ? ["chance", (row) => decimal(row.chance), "number chance"]
        : ["by chance", expected, "number chance"],
      scores(
        heading ?? measureTitle(measure),
        rows,
        (row) => row[measure],
        strength,
        (value) => score(measure, value),
      ),
    ];
    return [table(columns, rows), more("top", top, rows.length === top)];
  };
}

export function neighbors(question, { terms }) {
  const { trail, unit, measure, among, where, within, group } = question;
  const [term, top] = [chosenTerm(terms, question), Number(question.top ?? 20)];
  const body = { term: term.text, top: question.top && top, ...scopeOf(question) };
  const steps = trail.map((step, at) =>
    h("a", { href: changed({ terms: [step], trail: trail.slice(0, at) }) }, own(step)),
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
  function likeness() {
    if (!term.has_hits)
      return section(
        { title: alike.title },
        empty("It is at no place in the text, so it has no contexts to compare."),
      );
    // Each sub-corpus needs profiles of its own, which is too much work to start unasked.
    if ((where.length || group.length || within) && !question.alike) {
      const learn = h("a", { href: changed({ alike: 1 }) }, "Learn them from this sub-corpus");
      return section(alike, empty(learn, ", which can take half a minute."));
    }
    const draw = ranking(term, trail, top, "distance");
    return panel({ ...alike, command: "neighbors", body, draw });
  }
  return [
    h(
      "div",
      { class: "controls" },
      termChoice(terms, term),
      measureChoice(measure ?? "nwd"),
      amongChoice(among),
      trail.length > 0 && h("p", { class: "trail" }, joined([...steps, own(term.name)], " → ")),
    ),
    h("div", { class: "columns" }, meeting, !among && likeness()),
  ];
}
