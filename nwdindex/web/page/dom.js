// Making elements. Strings become text nodes, and nothing on this page is ever parsed as markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The content security policy forbids the attribute, but not the object.
    else if (name === "style")
      for (const own of Object.entries(value)) element.style.setProperty(...own);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** Replace an element's children. They may be nested lists, and null and false are left out. */
export function fill(element, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) fragment.append(child);
  }
  element.replaceChildren(fragment);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, any>} [attributes]
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export const h = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);

/** @returns {SVGElement} */
export const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Text from the corpus or the user, which keeps its direction of writing to itself. */
export const own = (text) => h("bdi", null, text);

export const joined = (items, between) => items.map((item, at) => (at ? [between, item] : item));

/** Text with a <mark> on each span. Spans count code points, as Python does. */
export function marked(text, spans) {
  const characters = Array.from(text);
  const pieces = [];
  let done = 0;
  for (const [start, end] of spans) {
    pieces.push(characters.slice(done, start).join(""));
    pieces.push(h("mark", null, characters.slice(start, end).join("")));
    done = end;
  }
  return [...pieces, characters.slice(done).join("")];
}

export function save(name, type, ...content) {
  const href = URL.createObjectURL(new Blob(content, { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
