// What pictures share. Their looks are attributes, so that a download needs no style sheet.

import { h, svg } from "../dom.js";
import { shortened } from "../numbers.js";

export const COLOURS = [
  "#2478a0",
  "#d0792c",
  "#3d9463",
  "#b8497b",
  "#7d66b8",
  "#8c7a3e",
  "#4aa5b0",
  "#80868c",
];
export const FAINT = { "fill-opacity": 0.68, "font-size": 11 };

const FONT = "system-ui, sans-serif";
const ruler = new OffscreenCanvas(1, 1).getContext("2d");

export const label = (text) => shortened(text, 32);

export function widthOf(text, size = 13) {
  ruler.font = `${size}px ${FONT}`;
  return Math.ceil(ruler.measureText(text).width);
}

export const widest = (texts) => Math.max(0, ...texts.map((text) => widthOf(text)));

/** The width that a picture may take, given how much of a wide page stands beside it. */
export function room(beside = 0) {
  const main = document.querySelector("main");
  const width = main.clientWidth - 2 * parseFloat(getComputedStyle(main).paddingLeft);
  return width > 760 ? width - beside : width;
}

export const text = (x, y, attributes, ...content) =>
  svg("text", { x, y, "dominant-baseline": "central", ...attributes }, content);

/** A link with a tooltip. The keyboard skips those that are `many`, which a table also has. */
export const linked = (href, tip, content, many = false) =>
  svg(
    "a",
    { href, "aria-label": tip, tabindex: many ? -1 : null },
    svg("title", null, tip),
    content,
  );

/** The lines of a faint text. */
export function wrapped(content, width) {
  const lines = [];
  for (const word of content.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && widthOf(longer, 11) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

/** A picture with the provenance of its answer beneath it. */
export function figure(name, width, height, answer, ...content) {
  const lines = wrapped(answer.caption, Math.max(width, Math.min(room(260), 480)));
  const across = Math.ceil(Math.max(width, ...lines.map((line) => widthOf(line, 11))));
  const down = Math.ceil(height + 10 + 16 * lines.length);
  const picture = svg(
    "svg",
    {
      width: across,
      height: down,
      viewBox: `0 0 ${across} ${down}`,
      role: "group",
      "aria-label": name,
      "font-family": FONT,
      "font-size": 13,
      fill: "currentColor",
    },
    content,
    lines.map((line, at) => text(0, height + 16 * (at + 1), FAINT, line)),
  );
  return h("div", { class: "scrolls figure" }, picture);
}
