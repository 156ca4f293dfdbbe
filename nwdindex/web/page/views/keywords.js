// The words that set some documents apart from others.

import { changed, go, link } from "../address.js";
import { corpus } from "../api.js";
import { conditionInputs, fieldOf, narrowed, spoken } from "../conditions.js";
import { h, own } from "../dom.js";
import { counted, decimal, whole } from "../numbers.js";
import { panel } from "../panel.js";
import {
  amongChoice,
  empty,
  evidence,
  labelled,
  more,
  nameOf,
  named,
  scores,
  stopChoice,
  stopList,
  table,
} from "../parts.js";
import { expression, scopeOf, typed } from "../terms.js";

function sidesForm({ target, reference }) {
  const sides = [
    conditionInputs("target", target),
    conditionInputs("reference", reference ?? `${fieldOf(target ?? "")}=`, "anything else"),
  ];
  for (const side of sides) side.offer();
  function onsubmit(event) {
    event.preventDefault();
    go(changed({ target: sides[0].read(), reference: sides[1].read() }));
  }
  return h(
    "form",
    { class: "controls", onsubmit },
    "Documents whose",
    sides[0].element,
    "against those whose",
    sides[1].element,
    h("button", { id: "compare" }, "Compare"),
  );
}

/** With no target of its own, the view describes the sub-corpus against the rest. */
function sides(question) {
  const { target, reference, where, within } = question;
  if (target) {
    return {
      name: spoken(target),
      body: { target, reference, ...scopeOf(question) },
      target: { where: narrowed(where, target) },
      reference: reference && { where: narrowed(where, reference) },
      field: fieldOf(target),
    };
  }
  return {
    name: [...where.map(spoken), ...(within ? [`documents with ${nameOf(within)}`] : [])].join(
      "; ",
    ),
    body: {
      ...scopeOf({ ...question, where: [], within: undefined }),
      target: scopeOf(question).where,
      target_within: within,
    },
    target: {},
    reference: !where.length && { within: `NOT (${within})` },
    field: where.length > 0 && fieldOf(where[0]),
    outside: { where: [], within: null },
  };
}

function ranking(question, compared, rarer) {
  const { among } = question;
  const top = Number(question.top ?? 25);
  function referenceCount(row, terms) {
    if (compared.reference || !row.reference)
      return evidence(row.reference, "concordance", { terms, ...compared.reference });
    // No condition says "the rest", but a count for each value of the field takes it apart.
    const href = link("trends", { terms, by: compared.field, ...compared.outside });
    return h(
      "a",
      { class: "count", href, title: `See it by ${compared.field}` },
      whole(row.reference),
    );
  }
  return panel({
    title: [rarer ? "Rarer in " : "Typical of ", h("i", null, own(compared.name))],
    command: "keywords",
    body: {
      ...compared.body,
      rarer: rarer || undefined,
      top,
      among,
      stop_words: among ? undefined : stopList(question),
    },
    draw(answer) {
      const rows = answer.keywords.filter((row) => (rarer ? row.g2 < 0 : row.g2 > 0));
      if (!rows.length) return empty("Nothing stands out.");
      const terms = (row) => [typed(row.term)];
      const columns = [
        [
          "term",
          (row) =>
            h(
              "a",
              { href: link("counts", { terms: terms(row), ...(rarer ? {} : compared.target) }) },
              labelled(row.term),
            ),
          "term",
        ],
        [
          "here",
          (row) => evidence(row.target, "concordance", { terms: terms(row), ...compared.target }),
          "number",
        ],
        ["elsewhere", (row) => referenceCount(row, terms(row)), "number"],
        ["log ratio", (row) => decimal(row.log_ratio, 1), "number minor"],
        scores(
          "G²",
          rows,
          (row) => row.g2,
          (row) => Math.abs(row.g2),
          (g2) => decimal(g2, 0),
        ),
      ];
      const size = `${counted(answer.target_tokens, "word")} here, against ${whole(answer.reference_tokens)} elsewhere.`;
      return [
        h("p", { class: "about" }, size),
        table(columns, rows),
        more("top", top, rows.length === top),
      ];
    },
  });
}

export function keywords(question) {
  const { target, where, within, terms, among } = question;
  const form = corpus.fields.length > 0 && sidesForm(question);
  if (!target && !where.length && !within) {
    const holding = terms.length > 0 && [
      " Try ",
      h(
        "a",
        { href: changed({ within: terms.map(expression).join(" AND ") }) },
        "those that contain ",
        named(terms),
      ),
      ".",
    ];
    const how = form
      ? "Choose some documents here, or narrow the corpus,"
      : "Narrow the corpus to some documents,";
    return [form, empty(how, " to see which words set them apart.", holding)];
  }
  const compared = sides(question);
  return [
    form,
    h("div", { class: "controls" }, amongChoice(among), !among && stopChoice(question)),
    h(
      "div",
      { class: "columns" },
      ranking(question, compared, false),
      ranking(question, compared, true),
    ),
  ];
}
