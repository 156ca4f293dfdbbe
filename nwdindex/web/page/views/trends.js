// Frequencies and distances across the values of a kept field.

import { link } from "../address.js";
import { ask, corpus } from "../api.js";
import { narrowed } from "../conditions.js";
import { h, own } from "../dom.js";
import { decimal, unitNoun, whole } from "../numbers.js";
import { panel } from "../panel.js";
import {
  choice,
  empty,
  evidence,
  measureChoice,
  measureTitle,
  nameOf,
  named,
  numbers,
  table,
  unknown,
} from "../parts.js";
import { dotChart, lineChart } from "../pictures/trend.js";
import { asked, needsUnit, scopeOf } from "../terms.js";

const MOST_STEPS = 40;
const MOST_ROWS = 1000;

/** The steps that suit a field, and the finest that gives a readable number of points. */
function stepsOf({ kind, range }) {
  if (kind !== "date" && kind !== "whole") return [[]];
  const span = parseFloat(range[1]) - parseFloat(range[0]);
  if (kind === "date")
    return [
      ["month", "year", "decade"],
      span < 4 ? "month" : span <= MOST_STEPS ? "year" : "decade",
    ];
  const power = 10 ** Math.max(0, Math.floor(Math.log10(span)) - 2);
  const steps = [...new Set([1, ...[1, 5, 10, 25, 50].map((step) => step * power)])];
  return [steps, String(steps.find((step) => span / step <= MOST_STEPS))];
}

/** A field in steps: where a group lies along the axis, and the documents that it stands for. */
function axisOf(field, kind, step, where) {
  const size = step === "decade" ? 10 : kind === "date" ? 1 : Number(step);
  function selection(value) {
    const last = step === "month" ? value : parseInt(value) + size - 1;
    const isSingle = !step || step === "1" || !value;
    const first = step === "month" ? value : parseInt(value);
    return { where: narrowed(where, `${field}=${isSingle ? value : `${first}..${last}`}`) };
  }
  const place = (value) => parseFloat(value) + (step === "month" ? (value.slice(5) - 1) / 12 : 0);
  return {
    field,
    by: step && step !== "1" ? `${field}:${step}` : field,
    selection,
    place: kind !== "text" && place,
    monthly: step === "month",
    step: step === "month" ? 1 / 12 : size,
  };
}

const chart = (axis, ...rest) => (axis.place ? lineChart : dotChart)(axis, ...rest);

function numbersTable(columns, rows) {
  const cut =
    rows.length > MOST_ROWS &&
    empty(`These are the first ${whole(MOST_ROWS)} rows. The CSV has them all.`);
  return h(
    "details",
    { class: "numbers" },
    h("summary", null, "The numbers"),
    table(columns, rows.slice(0, MOST_ROWS)),
    cut,
  );
}

function frequencies(question, axis, body) {
  const { terms } = question;
  return panel({
    title: [named(terms), " by ", own(axis.field)],
    about: "Occurrences in a million words, with 95% intervals. A point opens its evidence.",
    command: "frequency",
    body,
    async draw(answer, signal) {
      const rows = answer.rows.map((row, at) => ({
        ...row,
        value: row.group[0],
        asked: terms[at % terms.length],
      }));
      const hits = (row) => ({ terms: [row.asked], ...axis.selection(row.value) });
      const point = (row) => ({
        group: row.value,
        weight: row.occurrences,
        y: row.smoothed ?? row.per_million,
        low: row.smoothed_low ?? row.low,
        high: row.smoothed_high ?? row.high,
        tip: `${whole(row.occurrences)} times, or ${decimal(row.per_million, 1)} in a million`,
        href: link("concordance", hits(row)),
      });
      const series = terms.map((term) => ({
        term,
        name: nameOf(term),
        points: rows.filter((row) => row.asked === term).map(point),
      }));
      const absent = series.filter(({ points }) => !points.some((point) => point.weight));
      const columns = [
        [own(axis.field), (row) => own(row.value || "(none)")],
        terms.length > 1 && ["term", (row) => own(nameOf(row.asked)), "term"],
        ["occurrences", (row) => evidence(row.occurrences, "concordance", hits(row)), "number"],
        [
          "documents",
          (row) => evidence(row.documents, "counts", { ...hits(row), unit: "document" }),
          "number",
        ],
        ["in a million", (row) => decimal(row.per_million, 1), "number"],
      ];
      return [
        await unknown(
          absent.map(({ term }) => term),
          signal,
        ),
        absent.length < series.length && [
          chart(axis, series, "in a million words", answer, 0),
          numbersTable(columns, rows),
        ],
      ];
    },
  });
}

function distances(question, axis, body) {
  const { terms, unit } = question;
  const measure = terms.length === 2 ? question.measure : undefined;
  return panel({
    title: ["Their distance by ", own(axis.field)],
    about: `Nothing is drawn where no ${unitNoun(unit)} holds them ${terms.length > 2 ? "all" : "both"}.`,
    controls: terms.length === 2 && measureChoice(measure ?? "nwd"),
    command: "distance",
    body: { ...body, smooth: undefined, unit, measure },
    draw(answer) {
      if (!answer.joint) return empty(`They never share a ${unitNoun(unit)}.`);
      const title = measureTitle(answer.measure);
      const points = answer.groups.map((group) => ({
        group: group.value,
        weight: group.joint,
        y: group.joint ? group[answer.measure] : null,
        ...group.interval,
        tip: `together ${whole(group.joint)} times, ${title} ${decimal(group[answer.measure])}`,
        href: link("counts", { ...axis.selection(group.value), measure }),
      }));
      const columns = [
        [own(axis.field), (group) => own(group.value || "(none)")],
        [
          "together",
          (group) => evidence(group.joint, "counts", axis.selection(group.value)),
          "number",
        ],
        [title, (group) => decimal(group[answer.measure]), "number"],
      ];
      return [
        chart(axis, [{ name: terms.map(nameOf).join(" – "), points }], title, answer),
        numbersTable(columns, answer.groups),
      ];
    },
  });
}

export async function trends(question) {
  const { terms, where } = question;
  if (!corpus.fields.length) {
    return empty(
      "This index kept no field to follow a trend along. Build it with ",
      h("code", null, "--keep-field year"),
      " or the like.",
    );
  }
  const scope = scopeOf(question);
  const described = await Promise.all(
    corpus.fields.map(async (field) => ({ field, ...(await ask("values", { field, ...scope })) })),
  );
  const ofKind = (kind) => described.find((own) => own.kind === kind && own.total > 1);
  const chosen =
    described.find(({ field }) => field === question.by) ??
    ofKind("whole") ??
    ofKind("date") ??
    described[0];
  const [steps, suited] = stepsOf(chosen);
  const step = suited && (question.step ?? suited);
  const axis = axisOf(chosen.field, chosen.kind, step, where);
  const smooth = (axis.place && Number(question.smooth)) || undefined;
  const body = {
    ...asked(terms),
    by: axis.by,
    interval: true,
    smooth,
    unit: terms.some(needsUnit) ? question.unit : undefined,
    ...scope,
  };
  const controls = [
    choice(
      "By",
      "by",
      corpus.fields.map((name) => [name, name]),
      chosen.field,
      { step: null, smooth: null },
    ),
    step && choice("In steps of", "step", numbers(...steps), step),
    axis.place &&
      choice(
        "Smooth over",
        "smooth",
        [["", "no neighbours"], ...[1, 2, 5].map((n) => [String(n), `${n} either side`])],
        question.smooth ?? "",
      ),
  ];
  return [
    h("div", { class: "controls" }, controls),
    frequencies(question, axis, body),
    terms.length > 1 && distances(question, axis, body),
  ];
}
