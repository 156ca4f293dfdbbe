// Shows the view that the address asks for.

import { current, defaults, changed, go, link } from "./address.js";
import { corpus, overview } from "./api.js";
import { fill, h } from "./dom.js";
import { empty } from "./parts.js";
import { leave, problem, settled } from "./panel.js";
import { scopeLine } from "./scope.js";
import { showTerms, startSearch } from "./search.js";
import { scopeOf, setOf } from "./terms.js";
import { collocates } from "./views/collocates.js";
import { concordance } from "./views/concordance.js";
import { counts } from "./views/counts.js";
import { documentView } from "./views/document.js";
import { home, invitation } from "./views/home.js";
import { keywords } from "./views/keywords.js";
import { list } from "./views/list.js";
import { neighbors } from "./views/neighbors.js";
import { trends } from "./views/trends.js";
import { words } from "./views/words.js";

// `asks` says what a view does with terms, if it cannot do without them.
const VIEWS = new Map([
  ["home", { draw: home }],
  ["counts", { draw: counts, tab: "Counts", asks: "how often they occur, apart and together" }],
  ["neighbors", { draw: neighbors, tab: "Neighbours", asks: "the words nearest to them" }],
  ["collocates", { draw: collocates, tab: "Collocates", asks: "the words that stand beside them" }],
  [
    "concordance",
    { draw: concordance, tab: "Concordance", asks: "every use of them in its context" },
  ],
  ["trends", { draw: trends, tab: "Trends", asks: "how they rise and fall" }],
  ["list", { draw: list, tab: "List", takesTerms: true }],
  ["keywords", { draw: keywords, tab: "Keywords" }],
  ["words", { draw: words, tab: "Vocabulary" }],
  ["document", { draw: documentView }],
]);
const LONG_DOCUMENT = 250;
const MOST_LABELLED = 100;

const main = document.querySelector("main");
const [scope, homeLink] = ["scope", "name"].map((id) => document.getElementById(id));
let shown = null;

function frame(question, size) {
  const tabs = [...VIEWS]
    .filter(([, view]) => view.tab)
    .map(([name, { tab }]) =>
      h(
        "a",
        { id: `tab-${name}`, href: link(name), "aria-current": name === question.view && "page" },
        tab,
      ),
    );
  fill(document.querySelector("nav"), tabs);
  fill(scope, scopeLine(question, size));
  homeLink.href = link("home", { terms: [] });
  homeLink.textContent = corpus.name ?? "nwdindex";
  const title = [question.terms.join(", "), VIEWS.get(question.view)?.tab, corpus.name];
  document.title = title.filter(Boolean).join(" · ");
}

function content(question, size) {
  const view = VIEWS.get(question.view);
  if (!view) return empty("There is no such view. ", h("a", { href: link("home") }, "Start again"));
  if (size.selection?.documents === 0) {
    return [
      size.warnings.map(problem),
      empty("No document is in this sub-corpus. Remove a condition above."),
    ];
  }
  return view.asks && !question.terms.length
    ? invitation(view.asks, question.view)
    : view.draw(question);
}

async function render() {
  const [signal, question, focused] = [leave(), current(), document.activeElement];
  const isSame = JSON.stringify([question.view, question.terms]) === shown;
  const scroll = history.state?.scroll ?? (isSame ? scrollY : 0);
  showTerms(question.terms);
  main.ariaBusy = true;
  let size, drawn;
  try {
    const terms = [question.within ?? "", ...question.terms].filter(setOf).slice(0, MOST_LABELLED);
    size = await overview({ ...scopeOf(question), terms, unit: question.unit }, signal);
    drawn = await content(question, size);
  } catch (error) {
    drawn = problem(error.message);
  }
  // Most answers come at once, and the old view gives way to them without a blank in between.
  await Promise.race([settled(), new Promise((resolve) => setTimeout(resolve, 150))]);
  if (signal.aborted) return;
  const focus = document.activeElement;
  frame(question, size);
  fill(main, drawn);
  shown = JSON.stringify([question.view, question.terms]);
  scrollTo(0, scroll);
  if (!focus.isConnected)
    (document.getElementById(focused.id) ?? main).focus({ preventScroll: true });
  await settled();
  if (signal.aborted) return;
  main.ariaBusy = false;
  if (history.state?.scroll == null)
    main.querySelector(".focus")?.scrollIntoView({ block: "center" });
}

function onAsk(terms) {
  const view = VIEWS.get(current().view);
  const stays = view?.asks || view?.takesTerms;
  go(stays ? changed({ terms, trail: [] }) : link("counts", { terms }));
}

// The server has put any token in a cookie, and it should not travel with a shared address.
history.replaceState(history.state, "", location.pathname + location.hash);
history.scrollRestoration = "manual";
addEventListener("click", () => history.replaceState({ scroll: scrollY }, ""), true);
startSearch(onAsk);
await overview({}).catch(() => null);
// In long documents nearly all words meet.
if (corpus.tokens > LONG_DOCUMENT * corpus.documents) defaults.unit = "sentence";
addEventListener("hashchange", render);
if (!location.hash) document.getElementById("terms").focus();
render();
