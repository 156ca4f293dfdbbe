// A quartet tree, hung from its middle. It has no root, and its branches have no lengths.

import { svg } from "../dom.js";
import { FAINT, figure, label, linked, room, text, widest, wrapped } from "./figure.js";

const ROW = 24;

/** The smaller sides of the branches nest, so each is a child of the least that holds it. */
function nested({ ring, branches }) {
  const root = { terms: ring, children: [] };
  const leaves = ring.map((term) => ({ terms: [term] }));
  const nodes = [...branches, ...leaves].map((node) => ({ ...node, children: [] }));
  nodes.sort((a, b) => a.terms.length - b.terms.length);
  nodes.forEach((node, at) => {
    const parent = nodes.slice(at + 1).find((other) => other.terms.includes(node.terms[0]));
    (parent ?? root).children.push(node);
  });
  for (const { children } of [root, ...nodes]) {
    children.sort((a, b) => ring.indexOf(a.terms[0]) - ring.indexOf(b.terms[0]));
  }
  return root;
}

const height = (node) => Math.max(0, ...node.children.map((child) => 1 + height(child)));

export function tree(answer, href) {
  const root = nested(answer);
  const name = (term) => label(answer.names[term].name);
  const names = widest(answer.ring.map(name)) + 12;
  const step = Math.max(28, Math.min(90, (room(260) - names - 8) / height(root)));
  const right = 2 + step * height(root);
  const parts = [];
  let rows = 0;

  function draw(node) {
    const x = right - step * height(node);
    if (!node.children.length) {
      const [[term], y] = [node.terms, ROW * (rows++ + 0.5)];
      parts.push(
        linked(
          href(answer.names[term]),
          `Neighbours of ${name(term)}`,
          text(x + 8, y, null, name(term)),
        ),
      );
      return [x, y];
    }
    const ends = node.children.map(draw);
    const y = (ends[0][1] + ends.at(-1)[1]) / 2;
    node.children.forEach(({ support }, at) => {
      const [toX, toY] = ends[at];
      const pen = {
        fill: "none",
        stroke: "currentColor",
        "stroke-width": 1.25,
        "stroke-opacity": 0.75,
      };
      parts.push(svg("path", { d: `M${x} ${y}V${toY}H${toX}`, ...pen }));
      if (support != null)
        parts.push(
          text(toX - 4, toY - 8, { ...FAINT, "text-anchor": "end" }, Math.round(100 * support)),
        );
    });
    return [x, y];
  }

  draw(root);
  const [unmet, size] = [answer.never_together.length, answer.ring.length];
  const verdict = unmet
    ? `but ${unmet} of the ${(size * (size - 1)) / 2} pairs never meet, so that their distances are not measured`
    : "where 1 is a perfect fit";
  const width = Math.max(right + names, 320);
  const fit = wrapped(`S(T) = ${answer.score.toFixed(4)}, ${verdict}`, width).map((line, at) =>
    text(0, ROW * rows + 18 + 16 * at, FAINT, line),
  );
  return figure("Tree", width, ROW * rows + 2 + 16 * fit.length, answer, parts, fit);
}
