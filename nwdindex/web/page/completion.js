// A list of completions under a text box. Each comes with the whole line that it would make.

import { fetched } from "./api.js";
import { fill, h } from "./dom.js";
import { edited } from "./drafts.js";
import { whole } from "./numbers.js";
import { labelled } from "./parts.js";

const PAUSE_MS = 70;

/** The list, which is to stand beside the box. `request` gives the look-up and its arguments. */
export function completions(box, request, { atOnce = false, onClick = null } = {}) {
  const id = `${box.id}-offers`;
  const list = h("ul", { id, class: "offers", role: "listbox", "aria-label": "Completions" });
  let offers = [];
  let active = -1;
  let pending = new AbortController();

  function show(found, at = -1) {
    [offers, active] = [found, at];
    const items = offers.map(({ term, label, f }, place) =>
      h(
        "li",
        {
          id: `${id}-${place}`,
          role: "option",
          "aria-selected": String(place === active),
          onclick() {
            accept(place);
            onClick?.();
          },
        },
        h("span", null, labelled({ name: label ?? term, id: label && term })),
        f != null && h("small", { title: "documents" }, whole(f)),
      ),
    );
    fill(list, items).hidden = !offers.length;
    box.ariaExpanded = String(offers.length > 0);
    if (active < 0) box.removeAttribute("aria-activedescendant");
    else box.setAttribute("aria-activedescendant", `${id}-${active}`);
  }

  function close() {
    pending.abort();
    show([]);
  }

  function offer() {
    pending.abort();
    const { signal } = (pending = new AbortController());
    const isAtEnd = document.activeElement === box && box.selectionEnd === box.value.length;
    if (!isAtEnd || !(box.value || atOnce)) return show([]);
    show(offers);
    setTimeout(async () => {
      const [lookup, body] = request();
      // A failed completion is not worth a message: asking will give the reason.
      const found = await fetched(lookup, { ...body, start: box.value }, signal).catch(() => null);
      if (!signal.aborted) show(found?.terms ?? []);
    }, PAUSE_MS);
  }

  function accept(place) {
    box.value = offers[place].line;
    edited(box);
    close();
  }

  function onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (event.key === "Escape") {
      if (offers.length) event.stopPropagation();
      close();
    } else if (step && offers.length) {
      show(offers, ((active + 1 + step + offers.length + 1) % (offers.length + 1)) - 1);
      event.preventDefault();
    } else if (active >= 0 && ["Enter", "Tab", ","].includes(event.key)) {
      accept(active);
      if (event.key === "Tab") event.preventDefault();
    }
    if (event.key === "Enter") close();
  }

  Object.assign(box, { role: "combobox", ariaAutoComplete: "list", autocomplete: "off" });
  box.setAttribute("aria-controls", id);
  box.addEventListener("input", offer);
  box.addEventListener("keydown", onKey);
  box.addEventListener("blur", close);
  if (atOnce) box.addEventListener("focus", offer);
  list.addEventListener("mousedown", (event) => event.preventDefault());
  show([]);
  return list;
}
