// The words that set some documents apart from others.

import { changed, go, link, scopeOf } from "../address.js";
import { corpus } from "../api.js";
import { conditionInputs, fieldOf, spoken } from "../conditions.js";
import { h, own } from "../dom.js";
import { counted, decimal, whole } from "../numbers.js";
import { panel } from "../panel.js";
import {
  amongChoice,
  choice,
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
} from "../parts.js";

function sidesForm({ target: [target], reference: [reference] }) {
  const first = conditionInputs("target", target);
  const second = conditionInputs(
    "reference",
    reference ?? `${fieldOf(target ?? "")}=`,
    "anything else",
  );
  first.giveExample();
  first.field.addEventListener("change", () => second.choose(first.field.value));
  function onsubmit(event) {
    event.preventDefault();
    go(changed({ target: first.read(), target_within: null, reference: second.read() }));
  }
  return h(
    "form",
    { class: "controls", onsubmit },
    "Documents whose",
    first.element,
    "against those whose",
    second.element,
    h("button", { id: "compare" }, "Compare"),
  );
}

/** The arguments that say what is compared. With no target of its own, that is the sub-corpus. */
function sides(question) {
  const { target, target_within, reference, where, within } = question;
  if (target.length || target_within)
    return { ...scopeOf(question), target, target_within, reference };
  const outer = scopeOf({ ...question, where: [], within: null });
  return { ...outer, target: where, target_within: within, reference };
}

const described = (conditions, holding = null) =>
  [...conditions.map(spoken), ...(holding ? [`documents with ${holding}`] : [])].join("; ");

function ranking(question, compared, rarer) {
  const { among, unit, min_range } = question;
  const { target, target_within, reference } = compared;
  const top = Number(question.top ?? 25);
  const name = described(target, target_within) || "all documents";
  return panel({
    title: [rarer ? "Rarer in " : "Typical of ", h("i", null, own(name))],
    command: "keywords",
    body: {
      ...compared,
      rarer,
      top,
      among,
      unit,
      min_range: min_range && Number(min_range),
      stop_words: stopList(question),
    },
    draw(answer) {
      const rows = rowsOf(answer, "keywords").filter((row) => (rarer ? row.g2 < 0 : row.g2 > 0));
      if (!rows.length) return empty("Nothing stands out.");
      // The comparison goes along, so that its tab leads back to it.
      const count = (key) => (row) =>
        evidence(row[key], { ...row.leads[key], target, target_within });
      const counts = (row) => link("counts", { terms: [row.term.text] });
      const columns = [
        ["term", (row) => h("a", { href: counts(row) }, labelled(row.term)), "term"],
        ["here", count("target"), "number"],
        ["there", count("reference"), "number"],
        [
          h("abbr", { title: `The documents ${rarer ? "there" : "here"} that hold it` }, "range"),
          count("range"),
          "number",
        ],
        ["log ratio", (row) => decimal(row.log_ratio, 1), "number minor"],
        scores(
          "G²",
          rows,
          (row) => row.g2,
          (row) => Math.abs(row.g2),
          (g2) => decimal(g2, 0),
        ),
      ];
      const size = `${counted(answer.target_tokens, "word")} here, against ${whole(answer.reference_tokens)} in `;
      return [
        h("p", { class: "about" }, size, own(described(reference) || "all other documents"), "."),
        table(columns, rows),
        more("top", top, rows.length === top),
      ];
    },
  });
}

export function keywords(question, { terms, together }) {
  const form = corpus.fields.length > 0 && sidesForm(question);
  const compared = sides(question);
  if (!compared.target.length && !compared.target_within && !compared.reference.length) {
    const holding = together && [
      " Try ",
      h("a", { href: changed({ within: together }) }, "those that contain ", named(terms)),
      ".",
    ];
    const how = form
      ? "Choose some documents here, or narrow the corpus,"
      : "Narrow the corpus to some documents,";
    return [form, empty(how, " to see which words set them apart.", holding)];
  }
  const ranges = [["", "1"], ...numbers(2, 3, 5, 10, 20)];
  return [
    form,
    h(
      "div",
      { class: "controls" },
      amongChoice(question.among),
      choice("Least range, in documents", "min_range", ranges, question.min_range ?? ""),
      stopChoice(question),
    ),
    h(
      "div",
      { class: "columns" },
      ranking(question, compared, false),
      ranking(question, compared, true),
    ),
  ];
}
