// Series across a field: lines along numbers and dates, and rows of dots for anything else.
// A point has its `group`, `y`, the ends `low` and `high`, a `weight`, a `tip` and an `href`.

import { svg } from "../dom.js";
import { shortened, whole } from "../numbers.js";
import { COLOURS, FAINT, figure, label, linked, room, text, widest, widthOf } from "./figure.js";

const MOST_GROUPS = 50;
const GRID = { stroke: "currentColor", "stroke-opacity": 0.12 };

const colourOf = (at) => COLOURS[at % COLOURS.length];
const along = (low, high, from, to) => (value) =>
  from + (to - from) * (high > low ? (value - low) / (high - low) : 0.5);
const written = (number) =>
  number.toLocaleString("en-US", { maximumSignificantDigits: 4 }).replace("-", "−");

/** About `wanted` round numbers, which reach from `low` to `high` or beyond. */
function ticks(low, high, wanted, finest = 0) {
  const rough = Math.max((high - low || Math.abs(high) || 1) / wanted, finest);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, at) => (first + at) * step);
}

/** The ticks of the values' axis. One wide interval must not flatten all the rest. */
function valueTicks(points, floor, wanted) {
  const ys = points.map((point) => point.y);
  const [low, high] = [Math.min(...ys), Math.max(...ys)];
  const slack = 0.35 * (high - (floor ?? low)) || 0.1;
  const least = Math.max(low - slack, Math.min(low, ...points.map((point) => point.low ?? low)));
  const most = Math.min(
    high + slack,
    Math.max(high, ...points.map((point) => point.high ?? Infinity)),
  );
  return ticks(floor ?? least, most, wanted);
}

function legend(series, title, width) {
  let [x, y] = [0, 10];
  const keys = series.map(({ name }, at) => {
    const size = widthOf(label(name)) + 34;
    if (x && x + size > width) [x, y] = [0, y + 20];
    x += size;
    return [
      svg("circle", { cx: x - size + 5, cy: y, r: 4.5, fill: colourOf(at) }),
      text(x - size + 15, y, null, label(name)),
    ];
  });
  return [[keys, text(0, y + 22, FAINT, title)], y + 42];
}

const dot = (name, point, cx, cy, r, fill) =>
  linked(
    point.href,
    `${name}, ${point.group || "(none)"}: ${point.tip}`,
    [svg("circle", { cx, cy, r: 9, "fill-opacity": 0 }), svg("circle", { cx, cy, r, fill })],
    true,
  );

/** Stretches of points with no gap in the evidence between them. */
function runs(points, step) {
  const found = [];
  points.forEach((point, at) => {
    if (!at || point.x - points[at - 1].x > 1.5 * step) found.push([]);
    found.at(-1).push(point);
  });
  return found;
}

export function lineChart(axis, series, title, answer, floor) {
  const placed = series.map(({ points }) =>
    points.filter((p) => p.group).map((p) => ({ ...p, x: axis.place(p.group) })),
  );
  const drawn = placed.map((points) => points.filter((point) => point.y != null));
  if (!drawn.flat().length) return dotChart(axis, series, title, answer, floor);
  const width = Math.min(room(), 1100);
  const [key, top] = legend(series, title, width);
  const bottom = top + Math.min(300, 0.7 * width);
  const [first, last] = [placed[0][0].x, placed[0].at(-1).x];
  const ys = valueTicks(drawn.flat(), floor, 5);
  const left = widest(ys.map(written)) + 4;
  const x = along(first, last, left + 14, width - 20);
  const y = along(ys[0], ys.at(-1), bottom, top);
  const inside = (value) => Math.min(bottom, Math.max(top, y(value)));
  const xs = ticks(first, last, width / 70, axis.step ? 1 : 0).filter(
    (at) => first <= at && at <= last,
  );
  const marks =
    axis.monthly && xs.length < 2
      ? placed[0]
          .filter((_, at, all) => at % Math.ceil((80 * all.length) / width) === 0)
          .map((p) => [p.x, p.group])
      : xs.map((at) => [at, +at.toPrecision(12)]);
  const grid = [
    ys.map((at) => [
      svg("path", { d: `M${left} ${y(at)}H${width}`, ...GRID }),
      text(left - 6, y(at), { ...FAINT, "text-anchor": "end" }, written(at)),
    ]),
    marks.map(([at, name]) =>
      text(x(at), bottom + 14, { ...FAINT, "text-anchor": "middle" }, name),
    ),
  ];
  const radius = placed[0].length > width / 10 ? 1.5 : 3;
  const lines = drawn.map((points, at) => {
    const colour = colourOf(at);
    return runs(points, axis.step || Infinity).map((run) => {
      const edge = (end, beyond) =>
        run.map((point) => `${x(point.x)},${point[end] == null ? beyond : inside(point[end])}`);
      const band = [...edge("high", top), ...edge("low", bottom).reverse()].join(" ");
      const alone = run.length === 1 && {
        stroke: colour,
        "stroke-width": 6,
        "stroke-opacity": 0.13,
      };
      return [
        svg("polygon", { points: band, fill: colour, "fill-opacity": 0.13, ...alone }),
        svg("polyline", {
          points: edge("y").join(" "),
          fill: "none",
          stroke: colour,
          "stroke-width": 1.75,
          "stroke-linejoin": "round",
        }),
      ];
    });
  });
  const dots = drawn.map((points, at) =>
    points.map((point) =>
      dot(series[at].name, point, x(point.x), y(point.y), radius, colourOf(at)),
    ),
  );
  return figure(`Trend by ${axis.field}`, width, bottom + 26, answer, key, grid, lines, dots);
}

export function dotChart(axis, series, title, answer, floor) {
  const total = (at) => series.reduce((sum, { points }) => sum + points[at].weight, 0);
  const every = series[0].points.map((_, at) => at);
  const rows = every
    .filter((at) => series[0].points[at].y != null)
    .sort((a, b) => total(b) - total(a))
    .slice(0, MOST_GROUPS);
  rows.sort((a, b) => series[0].points[b].y - series[0].points[a].y);
  if (!rows.length) return null;
  const width = Math.min(room(), 820);
  const [key, top] = legend(series, title, width);
  const names = rows.map((at) =>
    shortened(series[0].points[at].group || "(none)", Math.min(40, Math.floor(width / 20))),
  );
  const [left, height] = [widest(names) + 16, 14 + 8 * series.length];
  const bottom = top + height * rows.length;
  const xs = valueTicks(
    series.flatMap(({ points }) => rows.map((at) => points[at])),
    floor,
    (width - left) / 90,
  );
  const x = along(xs[0], xs.at(-1), left, width - 24);
  const inside = (value) => Math.min(width - 24, Math.max(left, x(value)));
  const grid = xs.map((at) => [
    svg("path", { d: `M${x(at)} ${top}V${bottom}`, ...GRID }),
    text(x(at), top - 8, { ...FAINT, "text-anchor": "middle" }, written(at)),
  ]);
  const marks = rows.map((row, place) => [
    text(left - 12, top + height * (place + 0.5), { "text-anchor": "end" }, names[place]),
    series.map(({ name, points: { [row]: point } }, at) => {
      const y = top + height * place + 11 + 8 * at;
      const ends = `M${inside(point.low ?? -Infinity)} ${y}H${inside(point.high ?? Infinity)}`;
      return [
        svg("path", { d: ends, stroke: colourOf(at), "stroke-width": 2, "stroke-opacity": 0.35 }),
        dot(name, point, x(point.y), y, 3.5, colourOf(at)),
      ];
    }),
  ]);
  const cut =
    rows.length === MOST_GROUPS &&
    every.length > MOST_GROUPS &&
    text(
      0,
      bottom + 14,
      FAINT,
      `the ${MOST_GROUPS} of ${whole(every.length)} values with the highest counts`,
    );
  return figure(
    `Comparison by ${axis.field}`,
    width,
    bottom + (cut ? 16 : 4),
    answer,
    key,
    grid,
    marks,
    cut,
  );
}
