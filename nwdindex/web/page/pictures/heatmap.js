// A square matrix of scores.

import { svg } from "../dom.js";
import { decimal, score, whole } from "../numbers.js";
import { byChance } from "../parts.js";
import { FAINT, figure, label, linked, room, text, widest } from "./figure.js";

// Each runs from near the colour of its paper to far from it.
const LIGHT = [
  [226, 238, 234],
  [166, 205, 200],
  [72, 146, 172],
  [22, 66, 110],
];
const DARK = [
  [34, 52, 62],
  [40, 92, 118],
  [84, 160, 188],
  [190, 230, 240],
];
const [INK, PALE] = ["#15232d", "#fff"];

/** The style sheet takes the second colour on a dark page. A download has only the first. */
const painted = (light, dark) => ({ fill: light, style: { "--dark": dark } });
const BELOW_CHANCE = painted("#f9e4cb", "#44301e");

function mixed(ramp, share) {
  const place = share * (ramp.length - 1);
  const step = Math.min(Math.floor(place), ramp.length - 2);
  const parts = ramp[step].map((low, at) =>
    Math.round(low + (place - step) * (ramp[step + 1][at] - low)),
  );
  return `rgb(${parts})`;
}

const colour = (share) => painted(mixed(LIGHT, share), mixed(DARK, share));

/** Arrow keys move between the cells, which would be too many to tab through. */
function onArrow(event, cells) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[
    event.key
  ];
  if (!step) return;
  event.preventDefault();
  const row = cells.findIndex((own) => own.includes(event.target));
  cells[row + step[0]]?.[cells[row].indexOf(event.target) + step[1]]?.focus();
}

export function heatMap(answer, { title, distance: lowIsNear }, address) {
  const { counts, expected, chance, measure, [measure]: values } = answer;
  const names = answer.terms.map((term) => answer.names[term].name);
  const href = (row, column) => address(answer.leads.counts[row][column]);
  const labels = names.map(label);
  const left = widest(labels) + 10;
  const top = 0.75 * left + 16;
  const size = Math.max(15, Math.min(46, Math.floor((room(260) - 1.6 * left) / names.length)));
  const side = size * names.length;
  const isScored = (row, column) =>
    row !== column && counts[row][column] && values[row][column] != null;
  const isBelow = (row, column) => counts[row][column] < expected[row][column];
  const scored = values.flatMap((own, row) =>
    own.filter((_, column) => isScored(row, column) && !isBelow(row, column)),
  );
  const [low, high] = [Math.min(...scored), Math.max(...scored)];

  function cell(row, column) {
    const [value, x, y] = [values[row][column], left + size * column, top + size * row];
    const box = { x: x + 1, y: y + 1, width: size - 2, height: size - 2, rx: 2 };
    const pair = row === column ? names[row] : `${names[row]} and ${names[column]}`;
    const count = `${pair}: count ${whole(counts[row][column])}`;
    if (!isScored(row, column)) {
      const blank = svg("rect", { ...box, "fill-opacity": row === column ? 0.14 : 0.03 });
      return linked(href(row, column), count, blank, row + column > 0);
    }
    const place = high > low ? (value - low) / (high - low) : 0.5;
    const share = isBelow(row, column) ? 0 : lowIsNear ? 1 - place : place;
    const brief = Math.abs(value) >= 10 ? Math.round(value) : value.toFixed(2);
    const ink = {
      ...(share > 0.62 ? painted(PALE, INK) : painted(INK, PALE)),
      "font-size": 11,
      "text-anchor": "middle",
    };
    const content = [
      svg("rect", { ...box, ...(isBelow(row, column) ? BELOW_CHANCE : colour(share)) }),
      size >= 34 && text(x + size / 2, y + size / 2, ink, brief),
    ];
    const level = byChance(measure, {
      chance: chance[row][column],
      expected: expected[row][column],
    });
    const side = isBelow(row, column) ? "less" : "more";
    const tip = `${count}, ${title} ${score(measure, value)}; ${side} than by chance, which gives ${level}`;
    return linked(href(row, column), tip, content, true);
  }

  const cells = names.map((_, row) => names.map((_, column) => cell(row, column)));
  const axes = labels.map((name, at) => [
    text(left - 8, top + size * (at + 0.5), { "text-anchor": "end" }, name),
    text(
      0,
      0,
      { transform: `translate(${left + size * (at + 0.5)} ${top - 8}) rotate(-48)` },
      name,
    ),
  ]);
  const [near, far] = lowIsNear ? [low, high] : [high, low];
  const swatch = (x, y, paint) => svg("rect", { x, y: y - 4, width: 10, height: 8, ...paint });
  const [first, second] = [top + side + 18, top + side + 34];
  const key = [
    scored.length > 0 && [
      Array.from({ length: 8 }, (_, at) => swatch(10 * at, first, colour(1 - at / 7))),
      text(
        88,
        first,
        FAINT,
        `${title} from ${score(measure, near)}, the closest, to ${decimal(far)}`,
      ),
    ],
    swatch(70, second, BELOW_CHANCE),
    text(88, second, FAINT, "they meet less than by chance"),
  ];
  const grid = svg("g", { onkeydown: (event) => onArrow(event, cells) }, cells);
  const width = Math.max(left + side + 0.6 * left, 320);
  return figure("Heat map", width, second + 6, answer, axes, grid, svg("g", { class: "key" }, key));
}
