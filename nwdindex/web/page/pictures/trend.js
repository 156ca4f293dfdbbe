// Series across a field: lines along numbers and dates, and rows of dots for anything else.
// A point has its `group`, `y`, the ends `low` and `high`, a `weight`, a `tip` and an `href`.
// It may have a level of `chance`, and be `small`: too small a group to set the scale.

import { svg } from "../dom.js";
import { shortened, whole } from "../numbers.js";
import {
  COLOURS,
  FAINT,
  figure,
  label,
  linked,
  room,
  text,
  widest,
  widthOf,
  wrapped,
} from "./figure.js";

const MOST_GROUPS = 50;
const REACH = 9;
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
function valueTicks(all, floor, wanted) {
  const points = all.some(({ small }) => !small) ? all.filter(({ small }) => !small) : all;
  const ys = points.flatMap(({ y, chance }) => (chance == null ? [y] : [y, chance]));
  const [low, high] = [Math.min(...ys), Math.max(...ys)];
  const slack = 0.35 * (high - (floor ?? low)) || 0.1;
  const least = Math.max(low - slack, Math.min(low, ...points.map((point) => point.low ?? low)));
  const most = Math.min(
    high + slack,
    Math.max(high, ...points.map((point) => point.high ?? Infinity)),
  );
  return ticks(floor ?? least, most, wanted);
}

function legend(series, remarks, width) {
  const hasChance = series.some(({ points }) => points.some(({ chance }) => chance != null));
  const title = wrapped(
    [...remarks, ...(hasChance ? ["dashes mark chance"] : [])].join("; "),
    width,
  );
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
  const lines = title.map((line, at) => text(0, y + 22 + 16 * at, FAINT, line));
  return { key: [keys, lines], top: y + 26 + 16 * title.length };
}

/** The part of a polygon that is nearer to `own` than to `other`. */
function nearer(polygon, own, other) {
  const lead = ([x, y]) =>
    (x - other.cx) ** 2 + (y - other.cy) ** 2 - (x - own.cx) ** 2 - (y - own.cy) ** 2;
  return polygon.flatMap((from, at) => {
    const to = polygon[(at + 1) % polygon.length];
    const [a, b] = [lead(from), lead(to)];
    const crossing = from.map((part, axis) => part + ((to[axis] - part) * a) / (a - b));
    return [...(a >= 0 ? [from] : []), ...(a * b < 0 ? [crossing] : [])];
  });
}

/** Dots with their links. A click near several goes to the nearest, whichever was drawn last. */
function dots(exact, radius) {
  // Those that coincide share their room.
  const places = exact.map((own, at) => ({ ...own, cy: own.cy + (0.01 * at) / exact.length }));
  const columnOf = (place) => Math.floor(place.cx / (2 * REACH));
  const columns = Map.groupBy(places, columnOf);
  return places.map((own) => {
    const { cx, cy, point, name, colour } = own;
    const square = [
      [-1, -1],
      [1, -1],
      [1, 1],
      [-1, 1],
    ].map(([x, y]) => [cx + REACH * x, cy + REACH * y]);
    const area = [-1, 0, 1]
      .flatMap((step) => columns.get(columnOf(own) + step) ?? [])
      .filter((other) => Math.abs(other.cy - cy) < 2 * REACH)
      .reduce((polygon, other) => nearer(polygon, own, other), square);
    const paint = point.small ? { fill: "none", stroke: colour } : { fill: colour };
    const shapes = [
      svg("polygon", { points: area.join(" "), "fill-opacity": 0 }),
      svg("circle", { cx, cy, r: radius, ...paint, "pointer-events": "none" }),
    ];
    return linked(point.href, `${name}, ${point.group || "(none)"}: ${point.tip}`, shapes, true);
  });
}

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
    points.map((p) => ({ ...p, x: axis.place(p.group) })).filter((p) => Number.isFinite(p.x)),
  );
  const drawn = placed.map((points) => points.filter((point) => point.y != null));
  if (!drawn.flat().length) return dotChart(axis, series, title, answer, floor);
  const width = Math.min(room(), 1100);
  const { key, top } = legend(series, title, width);
  const bottom = top + Math.min(300, 0.7 * width);
  const steps = [...new Map(placed.flat().map((p) => [p.x, p])).values()].sort((a, b) => a.x - b.x);
  const [first, last] = [steps[0].x, steps.at(-1).x];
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
      ? steps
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
  const radius = steps.length > width / 10 ? 1.5 : 3;
  const lines = drawn.map((points, at) => {
    const colour = colourOf(at);
    return runs(
      points.filter(({ small }) => !small),
      axis.step || Infinity,
    ).map((run) => {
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
        run.every(({ chance }) => chance != null) &&
          svg("polyline", {
            points: edge("chance").join(" "),
            fill: "none",
            stroke: colour,
            "stroke-dasharray": "4 4",
          }),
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
  const places = drawn.flatMap((points, at) =>
    points.map((point) => ({
      point,
      name: series[at].name,
      colour: colourOf(at),
      cx: x(point.x),
      cy: inside(point.y),
    })),
  );
  const content = [key, grid, lines, dots(places, radius)];
  return figure(`Trend by ${axis.field}`, width, bottom + 26, answer, content);
}

export function dotChart(axis, series, title, answer, floor) {
  const all = series.flatMap(({ points }, at) => points.map((point) => ({ ...point, at })));
  const every = [...Map.groupBy(all, (point) => point.group).values()];
  const total = (row) => row.reduce((sum, { weight }) => sum + weight, 0);
  const rows = every
    .map((row) => row.filter(({ y }) => y != null))
    .filter((row) => row.length)
    .sort((a, b) => total(b) - total(a))
    .slice(0, MOST_GROUPS);
  rows.sort((a, b) => b[0].y - a[0].y);
  if (!rows.length) return null;
  const width = Math.min(room(), 820);
  const { key, top } = legend(series, title, width);
  const names = rows.map(([{ group }]) =>
    shortened(group || "(none)", Math.min(40, Math.floor(width / 20))),
  );
  const [left, height] = [widest(names) + 16, 14 + 8 * series.length];
  const bottom = top + height * rows.length;
  const xs = valueTicks(rows.flat(), floor, (width - left) / 90);
  const x = along(xs[0], xs.at(-1), left, width - 24);
  const inside = (value) => Math.min(width - 24, Math.max(left, x(value)));
  const grid = xs.map((at) => [
    svg("path", { d: `M${x(at)} ${top}V${bottom}`, ...GRID }),
    text(x(at), top - 8, { ...FAINT, "text-anchor": "middle" }, written(at)),
  ]);
  const places = rows.flatMap((row, place) =>
    row.map((point) => ({
      point,
      name: series[point.at].name,
      colour: colourOf(point.at),
      cx: inside(point.y),
      cy: top + height * place + 11 + 8 * point.at,
    })),
  );
  const marks = [
    names.map((name, place) =>
      text(left - 12, top + height * (place + 0.5), { "text-anchor": "end" }, name),
    ),
    places.map(({ point: { low, high, chance }, colour: stroke, cy }) => [
      svg("path", {
        d: `M${inside(low ?? -Infinity)} ${cy}H${inside(high ?? Infinity)}`,
        stroke,
        "stroke-width": 2,
        "stroke-opacity": 0.35,
      }),
      chance != null && svg("path", { d: `M${inside(chance)} ${cy - 5}v10`, stroke }),
    ]),
    dots(places, 3.5),
  ];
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
