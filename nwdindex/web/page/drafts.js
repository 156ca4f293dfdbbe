// What has been typed into a form, and not yet asked, outlives the redrawing of that form.

const drafts = new Map();

const isBox = (element) =>
  element.matches("textarea[id], input[id]:not([type]), .condition select");

/** For a change that the page makes on the user's behalf. */
export const edited = (box) => box.dispatchEvent(new Event("input", { bubbles: true }));

export function keepDrafts() {
  addEventListener("input", (event) => {
    const box = /** @type {HTMLInputElement} */ (event.target);
    if (isBox(box)) drafts.set(box.id, { over: box.defaultValue, text: box.value });
  });
  addEventListener("submit", (event) => {
    for (const { id } of /** @type {HTMLFormElement} */ (event.target).elements) drafts.delete(id);
  });
}

/** A draft gives way once its box has something else to show. */
export function restoreDrafts() {
  for (const [id, { over, text }] of drafts) {
    const box = /** @type {HTMLInputElement} */ (document.getElementById(id));
    if (!box) continue;
    if (box.defaultValue === over) box.value = text;
    else drafts.delete(id);
  }
}
