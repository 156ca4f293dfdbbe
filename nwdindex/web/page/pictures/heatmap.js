// A square matrix of scores.

import { svg } from "../dom.js";
import { decimal, whole } from "../numbers.js";
import { FAINT, figure, label, linked, room, text, widest } from "./figure.js";

const RAMP = [
  [238, 243, 236],
  [166, 205, 200],
  [72, 146, 172],
  [22, 66, 110],
];

function colour(share) {
  const place = share * (RAMP.length - 1);
  const step = Math.min(Math.floor(place), RAMP.length - 2);
  const mixed = RAMP[step].map((low, at) =>
    Math.round(low + (place - step) * (RAMP[step + 1][at] - low)),
  );
  return `rgb(${mixed})`;
}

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

export function heatMap({ names, values, counts, title, lowIsNear, href, answer }) {
  const labels = names.map(label);
  const left = widest(labels) + 10;
  const top = 0.75 * left + 16;
  const size = Math.max(15, Math.min(46, Math.floor((room(260) - 1.6 * left) / names.length)));
  const side = size * names.length;
  const isScored = (row, column) =>
    row !== column && counts[row][column] && values[row][column] != null;
  const scored = values.flatMap((own, row) => own.filter((_, column) => isScored(row, column)));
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
    const share = lowIsNear ? 1 - place : place;
    const brief = Math.abs(value) >= 10 ? Math.round(value) : value.toFixed(2);
    const ink = {
      fill: share > 0.62 ? "#fff" : "#15232d",
      "font-size": 11,
      "text-anchor": "middle",
    };
    const content = [
      svg("rect", { ...box, fill: colour(share) }),
      size >= 34 && text(x + size / 2, y + size / 2, ink, brief),
    ];
    return linked(href(row, column), `${count}, ${title} ${decimal(value)}`, content, true);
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
  const key = scored.length > 0 && [
    Array.from({ length: 12 }, (_, at) =>
      svg("rect", {
        x: left + 10 * at,
        y: top + side + 14,
        width: 10,
        height: 8,
        fill: colour(1 - at / 11),
      }),
    ),
    text(left + 128, top + side + 18, FAINT, `${title} ${decimal(near)} to ${decimal(far)}`),
  ];
  const grid = svg("g", { onkeydown: (event) => onArrow(event, cells) }, cells);
  return figure(
    "Heat map",
    left + Math.max(side + 0.6 * left, 270),
    top + side + 26,
    answer,
    axes,
    grid,
    key,
  );
}
