// Asking the server. Recent answers are kept, so that going back is instant.
// Terms go to it as they were typed: nothing on this page knows their syntax.

const KEPT_ANSWERS = 40;
const answers = new Map();

/** What `overview` said last. @type {Record<string, any>} */
export const corpus = {};

const isGiven = ([, value]) => value != null && value !== false && value.length !== 0;
const encoded = (body) => JSON.stringify(Object.fromEntries(Object.entries(body).filter(isGiven)));

export async function post(command, body, { signal = null, format = null }) {
  const path = `page/${command}${format ? `?format=${format}` : ""}`;
  const headers = { "content-type": "application/json" };
  let response;
  try {
    response = await fetch(path, { method: "POST", headers, body: encoded(body), signal });
  } catch (error) {
    if (signal?.aborted) throw error;
    throw new Error("the server does not answer. Is nwdindex serve still running?");
  }
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

/** An answer that is not taken from memory. */
export async function fetched(command, body, signal) {
  const response = await post(command, body, { signal });
  const warnings = JSON.parse(response.headers.get("nwdindex-warnings") ?? "[]");
  return { ...(await response.json()), warnings };
}

export async function ask(command, body, signal) {
  const key = JSON.stringify([corpus.fingerprint, corpus.sets, command, encoded(body)]);
  const answer = answers.get(key) ?? (await fetched(command, body, signal));
  answers.delete(key);
  answers.set(key, answer);
  if (answers.size > KEPT_ANSWERS) answers.delete(answers.keys().next().value);
  return answer;
}

/** Never from memory, since this is how the page learns that the index has changed. */
export async function overview(scope, signal) {
  const answer = await fetched("overview", scope, signal);
  Object.assign(corpus, answer);
  return answer;
}

/** What the server last said of a command that it is working on. */
export async function progress(command, signal) {
  const { questions } = await (await fetch("progress", { signal })).json();
  const telling = questions.filter((question) => question.message);
  return telling.find((question) => question.command === command) ?? telling[0] ?? {};
}
