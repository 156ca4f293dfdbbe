// Asking the server. Recent answers are kept, so that going back is instant.

const KEPT_ANSWERS = 40;
const answers = new Map();

/** What `overview` said last. */
export const corpus = {};

/** The label of each tag and concept that an answer has named. */
export const labels = new Map();

export async function post(command, body, { signal, format } = {}) {
  const path = `api/${command}${format ? `?format=${format}` : ""}`;
  const headers = { "content-type": "application/json" };
  let response;
  try {
    response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body), signal });
  } catch (error) {
    if (signal?.aborted) throw error;
    throw new Error("the server does not answer. Is nwdindex serve still running?");
  }
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

async function fetched(command, body, signal) {
  const response = await post(command, body, { signal });
  const warnings = JSON.parse(response.headers.get("nwdindex-warnings") ?? "[]");
  const answer = await response.json();
  for (const [term, label] of Object.entries(answer.labels ?? {})) labels.set(term, label);
  return { ...answer, warnings };
}

export async function ask(command, body, signal) {
  const key = JSON.stringify([corpus.fingerprint, corpus.sets, command, body]);
  const answer = answers.get(key) ?? (await fetched(command, body, signal));
  answers.delete(key);
  answers.set(key, answer);
  if (answers.size > KEPT_ANSWERS) answers.delete(answers.keys().next().value);
  return answer;
}

/** Never from memory, since this is how the page learns that the index has changed. */
export async function overview(scope, signal) {
  return Object.assign(corpus, await fetched("overview", scope, signal));
}

/** What the server last said of a command that it is working on. */
export async function progress(command, signal) {
  const { questions } = await (await fetch("progress", { signal })).json();
  const telling = questions.filter((question) => question.message);
  return telling.find((question) => question.command === command) ?? telling[0] ?? {};
}
