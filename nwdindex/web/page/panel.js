// One question and its answer: waiting, failing, downloading, and the command that repeats it.

import { ask, post, progress } from "./api.js";
import { fill, h, joined, save, svg } from "./dom.js";

const QUIET_MS = 250;
const POLL_MS = 700;

let leaving = new AbortController();
let loading = [];

/** Give up whatever the last view still waits for. */
export function leave() {
  leaving.abort();
  [leaving, loading] = [new AbortController(), []];
  return leaving.signal;
}

/** Once every panel of the view has its answer, including those that an answer brought in. */
export async function settled() {
  for (const panel of loading) await panel;
}

/** The library's messages name Python's keywords, which mean nothing to someone who clicks. */
function readable(message) {
  const plain = message.replace(/`(\w+)=([^`\n]*)`/g, (_, name, value) =>
    `${name.replaceAll("_", " ")} ${value === "True" ? "" : value.replace(/[[\]']/g, "")}`.trim(),
  );
  return plain.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());
}

/** The lines after a message's first point at the place of a syntax error. */
export function problem(message) {
  const [first, ...rest] = readable(message).split("\n");
  const place = rest.length > 0 && h("pre", null, rest.join("\n"));
  return h("div", { class: "problem", role: "alert" }, first, place);
}

function waiting(command, stop, signal) {
  const since = Date.now();
  const [bar, message, clock] = [h("progress"), h("span", null, "Working…"), h("span")];
  const timer = setInterval(async () => {
    const report = await progress(command, signal).catch(() => ({}));
    clock.textContent = `${Math.round((Date.now() - since) / 1000)} s`;
    if (report.message) message.textContent = report.message;
    if (report.share == null) bar.removeAttribute("value");
    else bar.value = report.share;
  }, POLL_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  clock.ariaHidden = "true";
  const button = h("button", { onclick: stop }, "Stop waiting");
  return h(
    "div",
    { class: "waiting", role: "status" },
    bar,
    h("p", null, message, " ", clock),
    button,
  );
}

function footer({ command, body, whole = body, table = true, files }, answer, content) {
  const words = answer.command;
  const button = (name, title, onclick) => h("button", { class: "plain", title, onclick }, name);
  const picture = content.querySelector("svg");
  const tools = h("div", { class: "tools" });
  const attempt = (action) => (event) =>
    action(event).catch((error) => tools.after(problem(error.message)));
  const csv = async () => {
    const rows = await (await post(command, whole, { format: "csv" })).blob();
    // Without the mark, Excel takes UTF-8 for its local code page.
    save(`${answer.file}.csv`, "text/csv", "\ufeff", rows);
  };
  const drawing = () =>
    save(
      `${answer.file}.svg`,
      "image/svg+xml",
      new XMLSerializer().serializeToString(standalone(picture, words)),
    );
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(target.closest("footer").querySelector("code"));
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(words.join(" "));
    target.textContent = "Copied";
  };
  const list = answer.listed ? [["terms.txt", "terms.txt", answer.listed.join("\n")]] : [];
  fill(
    tools,
    table && button("CSV", "Download the table", attempt(csv)),
    picture && button("SVG", "Download the picture", drawing),
    [...(files?.(answer) ?? []), ...list].map(([label, name, text]) =>
      button(label, `Download ${name}`, () => save(name, "text/plain", text, "\n")),
    ),
    button("Copy command", null, attempt(copy)),
  );
  // A line must not break after the dashes of an option.
  const line = joined(
    words.map((word) => h("span", null, word)),
    " ",
  );
  return h("footer", null, h("code", null, line), tools);
}

/** A picture with its command, and without the links and the dark colours of this page. */
function standalone(picture, command) {
  const copy = picture.cloneNode(true);
  for (const link of copy.querySelectorAll("a")) link.removeAttribute("href");
  for (const part of copy.querySelectorAll("[style]")) part.removeAttribute("style");
  copy.prepend(svg("desc", null, command.join(" ")));
  return copy;
}

/**
 * A section that asks `command` with `body`, and shows what `draw` makes of the answer.
 * A download asks for the `whole`, if the screen has only a part. Notes that match `quiet` are
 * left out, since `draw` says as much.
 */
export function panel(question) {
  const { title, about, controls, command, body, draw, quiet } = question;
  const content = h("div", { class: "answer" });
  const view = leaving.signal;

  async function load() {
    const done = new AbortController();
    const signal = AbortSignal.any([view, done.signal]);
    const stop = () => done.abort();
    const timer = setTimeout(() => fill(content, waiting(command, stop, signal)), QUIET_MS);
    content.ariaBusy = "true";
    try {
      const answer = await ask(command, body, signal);
      const notes = [...answer.warnings, ...answer.notes].filter((note) => !quiet?.test(note));
      fill(content, draw(answer));
      content.append(
        ...notes.map((note) => h("p", { class: "note" }, readable(note))),
        footer(question, answer, content),
      );
    } catch (error) {
      const again = h("button", { onclick: load }, "Ask again");
      if (signal.aborted) fill(content, h("p", { class: "empty" }, "Stopped. ", again));
      else fill(content, problem(error.message));
    } finally {
      clearTimeout(timer);
      stop();
      content.ariaBusy = "false";
    }
  }

  loading.push(load());
  return section({ title, about, controls }, content);
}

/** @param {{title: any, about?: any, controls?: any}} heading */
export const section = ({ title, about, controls }, ...content) =>
  h(
    "section",
    null,
    h("h2", null, title),
    about && h("p", { class: "about" }, about),
    controls && h("div", { class: "controls" }, controls),
    content,
  );
