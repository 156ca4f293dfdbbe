// The box in which terms are typed.

import { current } from "./address.js";
import { ask } from "./api.js";
import { completions } from "./completion.js";
import { edited } from "./drafts.js";

const box = /** @type {HTMLInputElement} */ (document.getElementById("terms"));

export const termsRequest = () => ["complete", { layer: current().layer }];

/** A text box would run the lines of a pasted list together. */
async function onPaste(event) {
  const typed = event.clipboardData.getData("text").trim();
  if (!/[\r\n]/.test(typed)) return;
  event.preventDefault();
  const texts = await ask("reading", { typed }).then(
    ({ terms }) => terms.map((term) => term.text),
    () => typed.split(/[\r\n]+/),
  );
  box.setRangeText(texts.join(", "), box.selectionStart, box.selectionEnd, "end");
  edited(box);
}

/** The terms in the box, if they are not those of the address. */
export const unasked = () => (box.value === box.defaultValue ? null : [box.value.trim()]);

/** What is being typed stays, unless the address has new terms. */
export function showTerms(terms) {
  const line = terms.join(", ");
  if (line !== box.defaultValue) box.value = box.defaultValue = line;
}

export function startSearch(onAsk) {
  box.form.append(completions(box, termsRequest, { onClick: () => box.form.requestSubmit() }));
  box.addEventListener("paste", onPaste);
  box.form.addEventListener("submit", (event) => {
    event.preventDefault();
    onAsk(unasked() ?? current().terms);
  });
  addEventListener("keydown", (event) => {
    const isTyping = /** @type {Element} */ (event.target).matches("input, textarea");
    if (event.key !== "/" || isTyping) return;
    event.preventDefault();
    box.select();
    box.focus();
  });
}
