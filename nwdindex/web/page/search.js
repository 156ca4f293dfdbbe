// The box in which terms are typed, with its completions.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { whole } from "./numbers.js";
import { labelled } from "./parts.js";
import { split, typed } from "./terms.js";

const PAUSE_MS = 70;
const box = document.getElementById("terms");
const list = document.getElementById("offers");

let offers = [];
let active = -1;
let pending = new AbortController();

function show(found, at = -1) {
  [offers, active] = [found, at];
  const items = offers.map((offer, place) =>
    h(
      "li",
      { id: `offer-${place}`, role: "option", "aria-selected": String(place === active) },
      h("span", null, labelled(offer.term, offer.label)),
      h("small", { title: "documents" }, whole(offer.f)),
    ),
  );
  fill(list, items).hidden = !offers.length;
  box.ariaExpanded = offers.length > 0;
  if (active < 0) box.removeAttribute("aria-activedescendant");
  else box.setAttribute("aria-activedescendant", `offer-${active}`);
}

function close() {
  pending.abort();
  show([]);
}

function offer() {
  pending.abort();
  const { signal } = (pending = new AbortController());
  const start = split(box.value).at(-1);
  if (!start || !box.value.endsWith(start) || box.selectionEnd < box.value.length) return show([]);
  show(offers);
  setTimeout(async () => {
    // A failed completion is not worth a message: asking will give the reason.
    const found = await post("complete", { start }, { signal }).then(
      (r) => r.json(),
      () => null,
    );
    if (!signal.aborted) show(found?.terms ?? []);
  }, PAUSE_MS);
}

function accept(place) {
  box.value = [...split(box.value).slice(0, -1), typed(offers[place].term)].join(", ");
  close();
}

function onKey(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing) return;
  if (event.key === "Escape") close();
  else if (step && offers.length) {
    show(offers, ((active + 1 + step + offers.length + 1) % (offers.length + 1)) - 1);
    event.preventDefault();
  } else if (active >= 0 && ["Enter", "Tab", ","].includes(event.key)) {
    accept(active);
    if (event.key === "Tab") event.preventDefault();
  }
}

/** A text box would run the lines of a pasted list together. */
function onPaste(event) {
  const lines = event.clipboardData
    .getData("text")
    .split(/[\r\n]+/)
    .filter((line) => line.trim());
  if (lines.length < 2) return;
  event.preventDefault();
  box.setRangeText(lines.join(", "), box.selectionStart, box.selectionEnd, "end");
}

export function showTerms(terms) {
  close();
  box.value = terms.join(", ");
}

export function startSearch(onAsk) {
  box.addEventListener("input", offer);
  box.addEventListener("keydown", onKey);
  box.addEventListener("paste", onPaste);
  box.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", ({ target }) => {
    accept([...list.children].indexOf(target.closest("li")));
    box.form.requestSubmit();
  });
  box.form.addEventListener("submit", (event) => {
    event.preventDefault();
    close();
    onAsk(split(box.value));
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, textarea")) return;
    event.preventDefault();
    box.select();
    box.focus();
  });
}
