// A list of terms as a heat map, a tree or a network.

import { changed, go, link, scopeOf } from "../address.js";
import { ask, corpus } from "../api.js";
import { fill, h } from "../dom.js";
import { panel, problem } from "../panel.js";
import { choice, countsOf, empty, measureChoice, numbers, texts } from "../parts.js";
import { heatMap } from "../pictures/heatmap.js";
import { network } from "../pictures/network.js";
import { tree } from "../pictures/tree.js";

const MOST_TERMS = 100;
const METHODS = [
  ["nwd", "how often they meet"],
  ["profile", "how alike their contexts are"],
];

const neighborsOf = (term) => link("neighbors", { terms: [term.text] });

function matrixPanel({ measure }, body) {
  return {
    title: "Every pair",
    about:
      "Terms that meet more than chance would have it are blue, and the stronger the colour the closer they are. Those that meet less are orange, and those that never meet are blank. A cell opens its evidence.",
    controls: measureChoice(measure ?? "nwd"),
    command: "matrix",
    body: { ...body, measure, chance: true },
    draw: (answer) => heatMap(answer, corpus.measures[answer.measure], countsOf),
  };
}

function treePanel({ method = "nwd" }, body) {
  return {
    title: "The quartet tree",
    about: "A branch's number is the percentage of resamples of the documents in which it appears.",
    controls: choice("Group by", "method", METHODS, method),
    command: "cluster",
    body: method === "nwd" ? body : { ...body, unit: undefined },
    table: false,
    files: (answer) => [["Newick", `${answer.file}.nwk`, answer.newick]],
    draw(answer) {
      const terms = [...answer.ring, ...answer.unknown].map((name) => answer.names[name].text);
      const map = h("a", { href: changed({ terms, as: null }) }, "See the heat map in this order");
      return [tree(answer, neighborsOf), h("p", { class: "more" }, map)];
    },
  };
}

function networkPanel({ measure, top = "3" }, body) {
  return {
    title: "Nearest neighbours",
    about:
      "Each term is joined to its nearest. A line opens its evidence, and is dashed if its terms meet less than chance would have it.",
    controls: [measureChoice(measure ?? "nwd"), choice("Nearest", "top", numbers(1, 2, 3, 5), top)],
    command: "network",
    body: { ...body, measure, top: Number(top) },
    draw: (answer) => [
      network(answer, corpus.measures[answer.measure], neighborsOf, countsOf),
      h(
        "p",
        { class: "about" },
        `A line needs a joint count of ${answer.min_count}`,
        answer.min_documents > 1 && `, in ${answer.min_documents} documents`,
        " or more.",
      ),
    ],
  };
}

const PICTURES = new Map([
  ["map", { name: "Heat map", describe: matrixPanel, fewest: 2 }],
  ["tree", { name: "Tree", describe: treePanel, fewest: 4 }],
  ["network", { name: "Network", describe: networkPanel, fewest: 2 }],
]);

/** The form, and a function that draws the terms that it holds, with some other changes. */
function editor(terms, { layer }) {
  const rows = Math.min(Math.max(terms.length + 1, 8), 20);
  const box = h(
    "textarea",
    { id: "list", dir: "auto", rows, spellcheck: "false" },
    texts(terms).join("\n"),
  );
  const sets = Object.keys(corpus.sets).map((set) =>
    h("option", { value: set }, `names in ${set}`),
  );
  const kind = h("select", { id: "names-in" }, h("option", { value: "" }, "terms"), sets);
  const failure = h("div");
  async function draw(changes = {}) {
    try {
      const reading = await ask("reading", { typed: box.value, names_in: kind.value, layer });
      go(changed({ terms: [...new Set(texts(reading.terms))], ...changes }));
    } catch (error) {
      fill(failure, problem(error.message));
    }
  }
  function onsubmit(event) {
    event.preventDefault();
    draw();
  }
  const form = h(
    "form",
    { class: "editor", onsubmit },
    h("label", { for: "list" }, "One term a line"),
    box,
    sets.length > 0 && h("label", null, "These are", kind),
    h("button", { id: "draw" }, "Draw"),
    failure,
  );
  return { form, draw, isEdited: () => box.value !== box.defaultValue };
}

export function list(question, { terms }) {
  const kind = PICTURES.has(question.as) ? question.as : "map";
  const { name, describe, fewest } = PICTURES.get(kind);
  const { form, draw, isEdited } = editor(terms, question);
  const tabs = [...PICTURES].map(([as, picture]) => {
    function onclick(event) {
      if (!isEdited()) return;
      event.preventDefault();
      draw({ as, top: null });
    }
    const marks = { id: `as-${as}`, "aria-current": as === kind && "true" };
    return h("a", { ...marks, href: changed({ as, top: null }), onclick }, picture.name);
  });
  const body = { terms: texts(terms), unit: question.unit, ...scopeOf(question) };
  const picture =
    terms.length < fewest || terms.length > MOST_TERMS
      ? empty(
          `A ${name.toLowerCase()} takes from ${fewest} to ${MOST_TERMS} terms. Type or paste them.`,
        )
      : panel(describe(question, body));
  return h(
    "div",
    { class: "columns listing" },
    form,
    h("div", null, h("div", { class: "switch" }, tabs), picture),
  );
}
