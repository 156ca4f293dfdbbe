// Some terms' counts, their distance, and the text in which they meet.

import { changed, link, scopeOf } from "../address.js";
import { corpus } from "../api.js";
import { h, marked, own } from "../dom.js";
import { counted, decimal, percent, score, unitNoun, whole } from "../numbers.js";
import { panel } from "../panel.js";
import {
  countColumn,
  documentLink,
  empty,
  evidence,
  labelled,
  measureChoice,
  measureTitle,
  more,
  named,
  table,
  texts,
} from "../parts.js";

const FEW_DOCUMENTS = 10;

/** Where a distance lies between terms that always meet and terms that meet by chance. */
function scale(value, interval, chance) {
  const end = 1.1 * Math.max(1, value, interval?.high ?? 0, chance ?? 0);
  const at = (number) => `${(100 * number) / end}%`;
  const [low, high] = [interval?.low ?? value, interval ? (interval.high ?? end) : value];
  const side = chance > 0.7 * end ? "chance before" : "chance";
  return h(
    "div",
    { class: "scale", "aria-hidden": "true" },
    h("span", { class: "interval", style: { left: at(low), width: at(high - low) } }),
    h("span", { class: "point", style: { left: at(value) } }),
    h("small", { style: { left: 0 } }, "0 inseparable"),
    chance != null &&
      h("small", { class: side, style: { left: at(chance) } }, `chance ${decimal(chance, 2)}`),
  );
}

function verdict(answer) {
  const { measure, interval, joint, unit, expected, chance } = answer;
  const value = answer[measure];
  const written = (own) => (own == null && measure === "nwd" ? "∞" : score(measure, own));
  const rough =
    interval?.documents < FEW_DOCUMENTS &&
    `, a rough one from ${counted(interval.documents, "document")}`;
  const remark = joint
    ? interval && [`95% interval ${written(interval.low)} to ${written(interval.high)}`, rough]
    : `They never share a ${unitNoun(unit)}.`;
  const title = measure === "nwd" ? "Normalized Web Distance (NWD)" : measureTitle(measure);
  const side = joint > expected ? "more often" : joint < expected ? "less often" : "as often";
  const level = { nwd: chance, relative: 1 }[measure];
  return h(
    "div",
    { class: "verdict" },
    h("p", null, h("strong", null, written(value)), " ", title),
    h("p", { class: "about" }, remark),
    level !== undefined && value != null && scale(value, interval, level),
    h(
      "p",
      { class: "about by-chance" },
      `By chance they would share ${decimal(expected, 1)} ${unitNoun(unit)}s, `,
      chance != null && `for an NWD of ${decimal(chance)}, `,
      `and they meet ${side}.`,
    ),
  );
}

function countsTable({ f, joint, n, tokens, occurrences, unit, leads }, terms) {
  const rows = terms.map((term, at) => {
    const read = tokens[at].join(" ").replaceAll("\ufffc", "(gap)");
    const bare = (text) => text.toLowerCase().replace(/["\s]/g, "");
    const isOther = !term.id && bare(read) !== bare(term.text);
    const name = h("a", { href: link("neighbors", { terms: [term.text] }) }, labelled(term));
    return {
      name: [name, isOther && [" ", h("small", null, "as ", own(read))]],
      f: f[at],
      hits: occurrences?.[at],
      leads: { f: leads.f[at], hits: leads.occurrences[at] },
    };
  });
  const together = h("span", { class: "together" }, "together");
  if (terms.length > 1) rows.push({ name: together, f: joint, leads: { f: leads.joint } });
  return table(
    [
      ["term", (row) => row.name, "term"],
      countColumn(`${unitNoun(unit)}s`, "f"),
      ["share", (row) => percent(row.f / (n || 1)), "number"],
      occurrences?.[0] != null && countColumn("occurrences", "hits"),
    ],
    rows,
  );
}

const secondTerm = ({ apart }) =>
  h(
    "p",
    { class: "about" },
    apart
      ? [
          "This counts the phrase. For the distance of its words, write ",
          h("a", { href: changed({ terms: apart }) }, own(apart.join(", "))),
          ".",
        ]
      : "Add a comma and a second term for their distance.",
  );

function passages(answer) {
  const { hits, joint, documents, unit } = answer;
  if (!joint)
    return empty(`No ${unitNoun(unit)} holds `, answer.terms.length > 1 ? "them all." : "it.");
  const units = unit !== "document" && [
    evidence(joint, answer.leads.joint),
    ` ${unitNoun(unit)}${joint === 1 ? "" : "s"} in `,
  ];
  const first =
    hits.length < documents && ` Here is one place in each of the first ${whole(hits.length)}.`;
  const items = hits.map((hit) =>
    h("li", null, documentLink(hit), h("p", { dir: "auto" }, marked(hit.text, hit.spans))),
  );
  return [
    h(
      "p",
      { class: "about" },
      units,
      counted(documents, "document"),
      ".",
      first,
      !corpus.text && " This index stores no text.",
    ),
    h("ol", { class: "passages" }, items),
    more("limit", hits.length, hits.length < documents),
  ];
}

export function counts(question, { terms }) {
  const { unit, limit = 10 } = question;
  const body = { terms: texts(terms), unit, ...scopeOf(question) };
  const measure = terms.length === 2 ? question.measure : undefined;
  const several = terms.length > 1;
  const numbers = panel({
    title: several ? "Counts and distance" : "Count",
    controls: terms.length === 2 && measureChoice(measure ?? "nwd"),
    command: several ? "distance" : "count",
    body: several ? { ...body, measure, interval: true } : body,
    draw: (answer) => [
      several && answer.f.every(Boolean) && verdict(answer),
      countsTable(answer, terms),
      !several && answer.joint > 0 && secondTerm(terms[0]),
    ],
  });
  const text = panel({
    title: [several ? "Where they meet" : ["Where ", named(terms), " occurs"]],
    command: "show",
    body: { ...body, limit: Number(limit), context: 110 },
    quiet: /^cut short/,
    draw: passages,
  });
  return h("div", { class: "columns aside" }, numbers, text);
}
