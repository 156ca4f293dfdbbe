// Terms joined to their nearest, laid out by forces.

import { svg } from "../dom.js";
import { score, whole } from "../numbers.js";
import { byChance } from "../parts.js";
import { COLOURS, figure, label, linked, room, text, widest } from "./figure.js";

const ROUNDS = 400;

/** Fruchterman and Reingold's layout, from a circle, so that it is the same each time. */
function layout(size, links) {
  const points = Array.from({ length: size }, (_, at) => {
    const angle = (2 * Math.PI * at) / size;
    return [Math.cos(angle), Math.sin(angle)].map((part) => part * Math.sqrt(size));
  });
  for (let round = 0; round < ROUNDS; round++) {
    // A pull to the middle keeps unconnected parts in the picture.
    const moves = points.map((point) => point.map((part) => -0.6 * part));
    const push = (a, b, strength) => {
      const apart = [0, 1].map((axis) => points[a][axis] - points[b][axis]);
      const force = strength(Math.max(Math.hypot(...apart), 0.01));
      for (const axis of [0, 1]) {
        moves[a][axis] += apart[axis] * force;
        moves[b][axis] -= apart[axis] * force;
      }
    };
    for (let a = 0; a < size; a++)
      for (let b = 0; b < a; b++) push(a, b, (gap) => 1 / gap ** 2 + 0.4 / gap ** 4);
    for (const { ends, weight } of links)
      push(ends[0], ends[1], (gap) => -gap * (0.15 + 0.5 * weight));
    const limit = 0.5 * (1 - round / ROUNDS);
    points.forEach((point, at) => {
      const share = Math.min(0.2, limit / Math.hypot(...moves[at]));
      for (const axis of [0, 1]) point[axis] += share * moves[at][axis];
    });
  }
  return points;
}

function stretched(values, from, to) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return values.map(
    (value) => from + (to - from) * (high > low ? (value - low) / (high - low) : 0.5),
  );
}

export function network(answer, measure, termHref, pairHref) {
  const nodes = answer.nodes.filter((node) => node.f);
  const places = new Map(nodes.map((node, at) => [node.term, at]));
  const names = nodes.map((node) => label(answer.names[node.term].name));
  // Two terms that are among each other's nearest are listed twice.
  const led = answer.edges.map((edge, at) => ({ ...edge, lead: answer.leads.fxy[at] }));
  const edges = [
    ...new Map(led.map((edge) => [[edge.x, edge.y].sort().join("\n"), edge])).values(),
  ];
  const scores = edges.map((edge) => edge[answer.measure] ?? 0);
  const weights = measure.distance ? stretched(scores, 1, 0) : stretched(scores, 0, 1);
  const links = edges.map((edge, at) => ({
    edge,
    ends: [places.get(edge.x), places.get(edge.y)],
    weight: weights[at],
  }));
  const margin = widest(names) / 2 + 6;
  const span = 150 * Math.sqrt(nodes.length);
  const [width, height] = [
    Math.max(Math.min(room(260), 1.4 * span), 0.6 * span + 2 * margin),
    0.85 * span + 20,
  ];
  const points = layout(nodes.length, links);
  const xs = stretched(
    points.map(([x]) => x),
    margin,
    width - margin,
  );
  const ys = stretched(
    points.map(([, y]) => y),
    32,
    height - 16,
  );
  const radii = stretched(
    nodes.map((node) => Math.sqrt(node.f)),
    4,
    9,
  );
  const lines = links.map(({ edge, ends: [a, b], weight }) => {
    const line = (width, opacity, isDashed = false) =>
      svg("path", {
        d: `M${xs[a]} ${ys[a]}L${xs[b]} ${ys[b]}`,
        stroke: COLOURS[0],
        "stroke-width": width,
        "stroke-opacity": opacity,
        "stroke-dasharray": isDashed && "5 4",
      });
    const tip = `${names[a]} and ${names[b]}: count ${whole(edge.fxy)}, ${measure.title} ${score(answer.measure, edge[answer.measure])}, by chance ${byChance(answer.measure, edge)}`;
    return linked(pairHref(edge.lead), tip, [
      line(10, 0),
      line(1 + 2.5 * weight, 0.18 + 0.3 * weight, edge.fxy < edge.expected),
    ]);
  });
  const dots = nodes.map((node, at) =>
    linked(termHref(answer.names[node.term]), `${names[at]}: count ${whole(node.f)}`, [
      svg("circle", { cx: xs[at], cy: ys[at], r: radii[at], fill: COLOURS[0] }),
      text(
        xs[at],
        ys[at] - radii[at] - 10,
        { "text-anchor": "middle", class: "haloed" },
        names[at],
      ),
    ]),
  );
  return figure("Network", width, height, answer, lines, dots);
}
