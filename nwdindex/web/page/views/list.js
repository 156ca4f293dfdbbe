// A list of terms as a heat map, a tree or a network.

import { changed, go, link } from "../address.js";
import { corpus } from "../api.js";
import { h } from "../dom.js";
import { panel } from "../panel.js";
import { choice, empty, measureChoice, measureTitle, nameOf, numbers, unknown } from "../parts.js";
import { heatMap } from "../pictures/heatmap.js";
import { network } from "../pictures/network.js";
import { tree } from "../pictures/tree.js";
import { asked, scopeOf, split, typed } from "../terms.js";

const MOST_TERMS = 100;
const METHODS = [
  ["nwd", "how often they meet"],
  ["profile", "how alike their contexts are"],
];

function matrixPanel(question, body) {
  const { terms, measure } = question;
  return {
    title: "Every pair",
    about:
      "Related terms are dark, and those that never meet are blank. A cell opens its evidence.",
    controls: measureChoice(measure ?? "nwd"),
    command: "matrix",
    body: { ...body, measure },
    draw: async (answer, signal) => [
      await unknown(
        terms.filter((_, at) => !answer.f[at]),
        signal,
      ),
      heatMap({
        names: terms.map(nameOf),
        values: answer[answer.measure],
        counts: answer.counts,
        title: measureTitle(answer.measure),
        lowIsNear: corpus.measures[answer.measure].distance,
        href: (row, column) => link("counts", { terms: [...new Set([terms[row], terms[column]])] }),
        answer,
      }),
    ],
  };
}

function treePanel(question, body, typedAs) {
  const { method = "nwd" } = question;
  return {
    title: "The quartet tree",
    about: "A branch's number is the percentage of resamples of the documents in which it appears.",
    controls: choice("Group by", "method", METHODS, method),
    command: "cluster",
    body: method === "nwd" ? body : { ...body, unit: undefined },
    table: false,
    files: (answer) => [["Newick", "tree.nwk", answer.newick]],
    draw: async (answer, signal) => [
      await unknown(answer.unknown.map(typedAs), signal),
      tree(answer, (term) => link("neighbors", { terms: [typedAs(term)] })),
      h(
        "p",
        { class: "more" },
        h(
          "a",
          { href: changed({ terms: [...answer.ring, ...answer.unknown].map(typedAs), as: null }) },
          "See the heat map in this order",
        ),
      ),
    ],
  };
}

function networkPanel(question, body, typedAs) {
  const { measure, top = "3" } = question;
  return {
    title: "Nearest neighbours",
    about: "Each term is joined to its nearest. A line opens its evidence.",
    controls: [measureChoice(measure ?? "nwd"), choice("Nearest", "top", numbers(1, 2, 3, 5), top)],
    command: "network",
    body: { ...body, measure, top: Number(top) },
    draw: async (answer, signal) => [
      await unknown(
        answer.nodes.filter((node) => !node.f).map((node) => typedAs(node.term)),
        signal,
      ),
      network(answer, corpus.measures[answer.measure], (terms) =>
        link(terms.length > 1 ? "counts" : "neighbors", { terms: terms.map(typedAs) }),
      ),
    ],
  };
}

const PICTURES = new Map([
  ["map", ["Heat map", matrixPanel, 2]],
  ["tree", ["Tree", treePanel, 4]],
  ["network", ["Network", networkPanel, 2]],
]);

function editor(terms) {
  const box = h(
    "textarea",
    {
      id: "list",
      dir: "auto",
      rows: Math.min(Math.max(terms.length + 1, 8), 20),
      spellcheck: "false",
    },
    terms.join("\n"),
  );
  function onsubmit(event) {
    event.preventDefault();
    const lines = box.value
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
    // A comma on a line of its own list belongs to the term, as in "Paris, Texas".
    const listed =
      lines.length > 1
        ? lines.map((line) => (split(line).length > 1 ? typed(line) : line))
        : split(box.value);
    go(changed({ terms: [...new Set(listed)] }));
  }
  return h(
    "form",
    { class: "editor", onsubmit },
    h("label", { for: "list" }, "One term a line"),
    box,
    h("button", { id: "draw" }, "Draw"),
  );
}

export function list(question) {
  const { terms, unit } = question;
  const kind = PICTURES.has(question.as) ? question.as : "map";
  const [name, describe, fewest] = PICTURES.get(kind);
  const sent = asked(terms);
  // A result writes an expression in its own way, which can be typed as it stands.
  const typedAs = (term) => terms[sent.terms.indexOf(term)] ?? term;
  const tabs = [...PICTURES].map(([as, [text]]) =>
    h(
      "a",
      { id: `as-${as}`, href: changed({ as, top: null }), "aria-current": as === kind && "true" },
      text,
    ),
  );
  const picture =
    terms.length < fewest || terms.length > MOST_TERMS
      ? empty(
          `A ${name.toLowerCase()} takes from ${fewest} to ${MOST_TERMS} terms. Type or paste them.`,
        )
      : panel(describe(question, { ...sent, unit, ...scopeOf(question) }, typedAs));
  return h(
    "div",
    { class: "columns listing" },
    editor(terms),
    h("div", null, h("div", { class: "switch" }, tabs), picture),
  );
}
