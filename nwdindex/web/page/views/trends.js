// Frequencies and distances across the values of a kept field.

import { follow, scopeOf } from "../address.js";
import { ask, corpus } from "../api.js";
import { h, own } from "../dom.js";
import { decimal, percent, unitNoun, whole } from "../numbers.js";
import { panel } from "../panel.js";
import {
  byChance,
  choice,
  countColumn,
  countsOf,
  empty,
  leading,
  measureChoice,
  measureTitle,
  named,
  numbers,
  rowsOf,
  table,
  texts,
} from "../parts.js";
import { dotChart, lineChart } from "../pictures/trend.js";

const MOST_SPLITS = 8;
const MOST_STEPS = 40;
const MOST_ROWS = 1000;

/** The steps that suit a field, and the finest that gives a readable number of points. */
function stepsOf({ kind, range }) {
  if (kind !== "date" && kind !== "whole") return { steps: [], suited: null };
  const span = parseFloat(range[1]) - parseFloat(range[0]);
  if (kind === "date")
    return {
      steps: ["month", "year", "decade"],
      suited: span < 4 ? "month" : span <= MOST_STEPS ? "year" : "decade",
    };
  const power = 10 ** Math.max(0, Math.floor(Math.log10(span)) - 2);
  const steps = [...new Set([1, ...[1, 5, 10, 25, 50].map((step) => step * power)])];
  return { steps, suited: String(steps.find((step) => span / step <= MOST_STEPS)) };
}

/** A field in steps, and where its groups lie. A second field may `split` each of them. */
function axisOf(field, kind, step, split, smooth) {
  const size = step === "decade" ? 10 : kind === "date" ? 1 : Number(step);
  const place = (value) => parseFloat(value) + (step === "month" ? (value.slice(5) - 1) / 12 : 0);
  const stepped = step && step !== "1" ? `${field}:${step}` : field;
  return {
    field,
    split,
    by: split ? [stepped, split] : [stepped],
    place: kind !== "text" && place,
    monthly: step === "month",
    step: step === "month" ? 1 / 12 : size,
    smooth: (kind !== "text" && Number(smooth)) || null,
  };
}

/** `series` have a point for each group. Each is drawn once for each value of the second field. */
function chart(axis, series, score, answer, floor = null) {
  const weights = new Map();
  for (const { group, weight } of series.flatMap(({ points }) => points))
    weights.set(group[1], (weights.get(group[1]) ?? 0) + weight);
  const splits = [...weights.keys()].sort((a, b) => weights.get(b) - weights.get(a));
  const most = Math.max(2, Math.floor(MOST_SPLITS / series.length));
  const drawn = series.flatMap(({ name, points }) =>
    splits.slice(0, most).map((split) => ({
      name: axis.split ? (series.length > 1 ? `${name}, ` : "") + (split || "(none)") : name,
      points: points
        .filter(({ group }) => group[1] === split)
        .map((p) => ({ ...p, group: p.group[0] })),
    })),
  );
  const title = [
    axis.split && series.length === 1 ? `${series[0].name}: ${score}` : score,
    axis.smooth && `smoothed over ${axis.smooth} either side`,
    splits.length > most &&
      `the ${most} of ${whole(splits.length)} values of ${axis.split} with the highest counts`,
  ];
  return (axis.place ? lineChart : dotChart)(axis, drawn, title.filter(Boolean), answer, floor);
}

const fieldsOf = ({ field, split }) => [own(field), split && [" and ", own(split)]];

const groupColumns = ({ field, split }) =>
  [field, split].map((name, at) => name && [own(name), (row) => own(row.group[at] || "(none)")]);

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

/** A tag counts once in a document however long that is, so it is drawn as a share of them. */
const RATES = {
  per_million: {
    title: "in a million words",
    keys: ["per_million", "low", "high"],
    smoothed: ["smoothed", "smoothed_low", "smoothed_high"],
    count: "occurrences",
    factor: 1,
    said: (rate) => `${decimal(rate, 1)} in a million`,
    told: (row) => `${whole(row.occurrences)} times`,
  },
  share: {
    title: "per cent of documents",
    keys: ["share", "share_low", "share_high"],
    smoothed: ["smoothed_share", "smoothed_share_low", "smoothed_share_high"],
    count: "documents",
    factor: 100,
    said: percent,
    told: (row) => `${whole(row.documents)} of ${whole(row.all_documents)} documents`,
  },
};

function frequencies(terms, axis, body) {
  return panel({
    title: [named(terms), " by ", fieldsOf(axis)],
    about:
      "Bands are 95% intervals, and a hollow point is a very small group. A point opens its evidence.",
    command: "frequency",
    body,
    draw(answer) {
      const rows = rowsOf(answer, "rows");
      if (!rows.some((row) => row.occurrences)) return empty("There is nothing to draw.");
      const { title, keys, smoothed, count, factor, said, told } = RATES[answer.trend];
      function point(row) {
        const drawn = (axis.smooth ? smoothed : keys).map((key) => row[key]);
        const [y, low, high] = drawn.map((value) => value && factor * value);
        const plain = `${told(row)}, or ${said(row[keys[0]])}`;
        return {
          group: row.group,
          weight: row[count],
          small: row.small && !axis.smooth,
          y,
          low,
          high,
          tip: axis.smooth ? `${said(drawn[0])} smoothed; by itself ${plain}` : plain,
          href: follow("concordance", row.leads[count]),
        };
      }
      const series = terms.map(({ name }, own) => ({
        name,
        points: rows.filter((_, at) => at % terms.length === own).map(point),
      }));
      const columns = [
        ...groupColumns(axis),
        terms.length > 1 && ["term", (row) => own(row.term.name), "term"],
        terms.some((term) => term.has_hits) && countColumn("occurrences", "occurrences"),
        countColumn("documents", "documents"),
        ["rate", (row) => said(row[keys[0]]), "number"],
        axis.smooth && ["smoothed", (row) => said(row[smoothed[0]]), "number"],
      ];
      return [chart(axis, series, title, answer, 0), numbersTable(columns, rows)];
    },
  });
}

function distances(terms, axis, body, chosen) {
  const [measure, noun] = [terms.length === 2 ? chosen : null, unitNoun(body.unit)];
  return panel({
    title: ["Their distance by ", fieldsOf(axis)],
    about: `Nothing is drawn where no ${noun} holds them ${terms.length > 2 ? "all" : "both"}.`,
    controls: terms.length === 2 && measureChoice(measure ?? "nwd"),
    command: "distance",
    body: { ...body, measure },
    draw(answer) {
      if (!answer.joint) return empty(`They never share a ${noun}.`);
      const [key, title] = [answer.measure, measureTitle(answer.measure)];
      const rows = answer.groups.map((row, at) => ({
        ...row,
        href: countsOf(answer.leads.joint[at]),
      }));
      function point(row) {
        const plain = `together ${whole(row.joint)} times, ${title} ${decimal(row[key])}, by chance ${byChance(key, row)}`;
        const drawn = axis.smooth
          ? { y: row.smoothed, low: row.smoothed_low, high: row.smoothed_high }
          : { y: row.joint ? row[key] : null, ...row.interval, small: row.small };
        return {
          ...drawn,
          group: row.group,
          weight: row.joint,
          chance: { nwd: axis.smooth ? row.smoothed_chance : row.chance, relative: 1 }[key],
          tip: axis.smooth
            ? `${title} ${decimal(row.smoothed)} smoothed; by itself ${plain}`
            : plain,
          href: row.href,
        };
      }
      const columns = [
        ...groupColumns(axis),
        ["together", (row) => leading(row.joint, row.href), "number"],
        [title, (row) => decimal(row[key]), "number"],
        ["by chance", (row) => byChance(key, row), "number chance"],
        axis.smooth && ["smoothed", (row) => decimal(row.smoothed), "number"],
      ];
      const series = { name: terms.map((term) => term.name).join(" – "), points: rows.map(point) };
      return [chart(axis, [series], title, answer), numbersTable(columns, rows)];
    },
  });
}

export async function trends(question, { terms }) {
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
  const { steps, suited } = stepsOf(chosen);
  const step = suited && (question.step ?? suited);
  const fields = corpus.fields.map((name) => [name, name]);
  const others = fields.filter(([name]) => name !== chosen.field);
  const split = others.some(([name]) => name === question.split) ? question.split : "";
  const axis = axisOf(chosen.field, chosen.kind, step, split, question.smooth);
  const body = {
    terms: texts(terms),
    by: axis.by,
    interval: true,
    smooth: axis.smooth,
    unit: question.unit,
    ...scope,
  };
  const controls = [
    choice("By", "by", fields, chosen.field, { step: null, smooth: null }),
    step && choice("In steps of", "step", numbers(...steps), step),
    others.length > 0 && choice("Split by", "split", [["", "nothing"], ...others], split),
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
    frequencies(terms, axis, body),
    terms.length > 1 && distances(terms, axis, body, question.measure),
  ];
}
