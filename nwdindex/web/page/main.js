// Shows the view that the address asks for.

import { changed, current, defaults, go, link, scopeOf } from "./address.js";
import { ask, corpus, overview } from "./api.js";
import { fill, h } from "./dom.js";
import { keepDrafts, restoreDrafts } from "./drafts.js";
import { empty, hint } from "./parts.js";
import { leave, problem, settled } from "./panel.js";
import { scopeLine } from "./scope.js";
import { showTerms, startSearch, unasked } from "./search.js";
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
/** @type {Map<string, {draw: Function, tab?: string, asks?: string, takesTerms?: boolean}>} */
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

const main = document.querySelector("main");
const homeLink = document.querySelector("a");
let shown = null;

const usesTerms = (name) => Boolean(VIEWS.get(name)?.asks || VIEWS.get(name)?.takesTerms);

function tab(name, text, isCurrent) {
  function onclick(event) {
    if (!unasked() || !usesTerms(name) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    go(link(name, { terms: unasked() }));
  }
  const marks = { id: `tab-${name}`, "aria-current": isCurrent && "page" };
  return h("a", { ...marks, href: link(name), onclick }, text);
}

function frame(question, size, reading) {
  const tabs = [...VIEWS]
    .filter(([, view]) => view.tab)
    .map(([name, view]) => tab(name, view.tab, name === question.view));
  fill(document.querySelector("nav"), tabs);
  fill(document.getElementById("scope"), scopeLine(question, size, reading));
  homeLink.href = link("home", { terms: [] });
  homeLink.textContent = corpus.name ?? "nwdindex";
  const title = [question.terms.join(", "), VIEWS.get(question.view)?.tab, corpus.name];
  document.title = title.filter(Boolean).join(" · ");
}

/** The server's reading of the terms. A view that can do without them ignores their faults. */
async function read(question, signal) {
  const { terms, within, unit, view } = question;
  const body = { narrowed_by: within, unit, ...scopeOf(question) };
  try {
    return await ask("reading", { ...body, typed: terms.join("\n") }, signal);
  } catch (error) {
    if (usesTerms(view)) throw error;
    return ask("reading", body, signal);
  }
}

async function content(question, size, reading) {
  const view = VIEWS.get(question.view);
  if (!view) return empty("There is no such view. ", h("a", { href: link("home") }, "Start again"));
  const hints = reading.hints.filter((own) => own.of_scope || usesTerms(question.view)).map(hint);
  if (size.selection?.documents === 0) {
    return [
      size.warnings.map(problem),
      hints,
      empty("No document is in this sub-corpus. Remove a condition above."),
    ];
  }
  if (view.asks && !reading.terms.length) return [hints, invitation(view.asks, question.view)];
  return [hints, await view.draw(question, reading)];
}

async function render() {
  const [signal, question, focused] = [leave(), current(), document.activeElement];
  const subject = JSON.stringify([question.view, question.terms, question.number]);
  const scroll = history.state?.scroll ?? (subject === shown ? scrollY : 0);
  showTerms(question.terms);
  main.ariaBusy = "true";
  let size, reading, drawn;
  try {
    size = await overview({ ...scopeOf(question), unit: question.unit }, signal);
    reading = await read(question, signal);
    drawn = await content(question, size, reading);
  } catch (error) {
    drawn = problem(error.message);
  }
  // Most answers come at once, and the old view gives way to them without a blank in between.
  await Promise.race([settled(), new Promise((resolve) => setTimeout(resolve, 150))]);
  if (signal.aborted) return;
  const focus = document.activeElement;
  // The place on the page has to exist while the answers that fill it are still to come.
  main.style.minHeight = `${scroll && scroll + innerHeight}px`;
  frame(question, size, reading);
  fill(main, drawn);
  restoreDrafts();
  shown = subject;
  scrollTo(0, scroll);
  if (!focus.isConnected) main.focus({ preventScroll: true });
  await settled();
  if (signal.aborted) return;
  main.style.minHeight = "";
  if (document.activeElement === main) {
    const resumed = document.getElementById(focused.id) ?? document.getElementById("stepper");
    resumed?.focus({ preventScroll: true });
  }
  if (history.state?.scroll == null)
    main.querySelector(".focus")?.scrollIntoView({ block: "center" });
  main.ariaBusy = "false";
}

function onAsk(terms) {
  const afresh = { terms, trail: null, beside: null, spelt: null, each: null };
  go(usesTerms(current().view) ? changed(afresh) : link("counts", { terms }));
}

// The server has put any token in a cookie, and it should not travel with a shared address.
history.replaceState(history.state, "", location.pathname + location.hash);
history.scrollRestoration = "manual";
addEventListener("click", () => history.replaceState({ scroll: scrollY }, ""), true);
keepDrafts();
startSearch(onAsk);
await overview({}).catch(() => null);
// In long documents nearly all words meet.
if (corpus.tokens > LONG_DOCUMENT * corpus.documents) defaults.unit = "sentence";
addEventListener("hashchange", render);
if (!location.hash) document.getElementById("terms").focus();
render();
