// Some terms' counts, their distance, and the text in which they meet.

import { link } from "../address.js";
import { corpus } from "../api.js";
import { h, marked, own } from "../dom.js";
import { counted, decimal, unitNoun, whole } from "../numbers.js";
import { panel } from "../panel.js";
import {
  documentLink,
  empty,
  evidence,
  labelled,
  measureChoice,
  measureTitle,
  more,
  named,
  table,
  unknown,
} from "../parts.js";
import { asked, scopeOf } from "../terms.js";

const FEW_DOCUMENTS = 10;

/** Where an NWD lies between terms that always meet and terms that meet by chance. */
function scale(value, interval) {
  const end = Math.max(1.2, value, interval?.high ?? 0);
  const at = (number) => `${(100 * number) / end}%`;
  const [low, high] = [interval?.low ?? value, interval ? (interval.high ?? end) : value];
  return h(
    "div",
    { class: "scale", "aria-hidden": "true" },
    h("span", { class: "interval", style: { left: at(low), width: at(high - low) } }),
    h("span", { class: "point", style: { left: at(value) } }),
    h("small", { style: { left: 0 } }, "0 inseparable"),
    h("small", { style: { left: at(1) } }, "1 chance"),
  );
}

function verdict(answer) {
  const { measure, interval, joint, unit } = answer;
  const value = answer[measure];
  const figure = h("strong", null, value == null && measure === "nwd" ? "∞" : decimal(value));
  const high = interval?.high == null && measure === "nwd" ? "∞" : decimal(interval?.high);
  const rough =
    interval?.documents < FEW_DOCUMENTS &&
    `, a rough one from ${counted(interval.documents, "document")}`;
  const remark = joint
    ? interval && [`95% interval ${decimal(interval.low)} to ${high}`, rough]
    : `They never share a ${unitNoun(unit)}.`;
  return h(
    "div",
    { class: "verdict" },
    h("p", null, figure, " ", measureTitle(measure)),
    h("p", { class: "about" }, remark),
    measure === "nwd" && value != null && scale(value, interval),
  );
}

function countsTable({ f, joint, n, tokens, occurrences, unit }, terms) {
  const rows = terms.map((term, at) => {
    const read = tokens[at].join(" ").replaceAll("\ufffc", "(gap)");
    const bare = (text) => text.toLowerCase().replace(/["\s]/g, "");
    const aside = bare(read) !== bare(term) && [" ", h("small", null, "as ", own(read))];
    const name = h("a", { href: link("neighbors", { terms: [term] }) }, labelled(term));
    return { name: [name, aside], f: f[at], hits: occurrences?.[at], terms: [term] };
  });
  if (terms.length > 1)
    rows.push({ name: h("span", { class: "together" }, "together"), f: joint, terms });
  return table(
    [
      ["term", (row) => row.name, "term"],
      [
        `${unitNoun(unit)}s`,
        (row) => evidence(row.f, "concordance", { terms: row.terms, units: 1 }),
        "number",
      ],
      [
        "share",
        (row) =>
          `${((100 * row.f) / (n || 1)).toLocaleString("en-US", { maximumSignificantDigits: 2 })}%`,
        "number",
      ],
      occurrences?.[0] != null && [
        "occurrences",
        (row) => evidence(row.hits, "concordance", { terms: row.terms }),
        "number",
      ],
    ],
    rows,
  );
}

function passages(answer, question) {
  const { hits, joint, documents, unit } = answer;
  if (!joint)
    return empty(`No ${unitNoun(unit)} holds `, question.terms.length > 1 ? "them all." : "it.");
  const units = unit !== "document" && `${counted(joint, unitNoun(unit))} in `;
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

export function counts(question) {
  const { terms, unit, limit = 10 } = question;
  const body = { ...asked(terms), unit, ...scopeOf(question) };
  const measure = terms.length === 2 ? question.measure : undefined;
  const several = terms.length > 1;
  const numbers = panel({
    title: several ? "Counts and distance" : "Count",
    controls: terms.length === 2 && measureChoice(measure ?? "nwd"),
    command: several ? "distance" : "count",
    body: several ? { ...body, measure, interval: true } : body,
    draw: async (answer, signal) => [
      await unknown(
        terms.filter((_, at) => !answer.f[at]),
        signal,
      ),
      several && answer.f.every(Boolean) && verdict(answer),
      countsTable(answer, terms),
      !several &&
        answer.joint > 0 &&
        h("p", { class: "about" }, "Add a comma and a second term for their distance."),
    ],
  });
  const text = panel({
    title: [several ? "Where they meet" : ["Where ", named(terms), " occurs"]],
    command: "show",
    body: { ...body, limit: Number(limit), context: 110 },
    draw: (answer) => passages(answer, question),
  });
  return h("div", { class: "columns aside" }, numbers, text);
}
