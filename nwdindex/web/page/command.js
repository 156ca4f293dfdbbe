// The command line that asks what a request asks.

import { corpus } from "./api.js";

export const TERMS_FILE = "terms.txt";
const READ_A_FILE = ["matrix", "cluster", "network"];

export const needsFile = (command, body) => READ_A_FILE.includes(command) && Boolean(body.terms);

function quoted(word) {
  if (/^[\p{L}\p{N}_.:=/+-]+$/u.test(word)) return word;
  if (corpus.windows) return `"${word.replaceAll('"', '\\"')}"`;
  return /["$`\\!]/.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : `"${word}"`;
}

function flags(name, value) {
  const flag = `--${name.replaceAll("_", "-")}`;
  if (value == null || value === false) return [];
  if (value === true) return [flag];
  if (Array.isArray(value)) return value.flatMap((item) => flags(name, item));
  return String(value).startsWith("-") ? [`${flag}=${value}`] : [flag, String(value)];
}

/** Its words, quoted for the shell of the machine that the server is on. */
export function commandWords(command, body) {
  const { terms, term, ...options } = body;
  const operands = needsFile(command, body) ? [TERMS_FILE] : [terms ?? term ?? []].flat();
  const rest = Object.entries(options).flatMap(([name, value]) => flags(name, value));
  const dashed = operands.some((operand) => operand.startsWith("-"));
  const words = dashed
    ? [corpus.path, ...rest, "--", ...operands]
    : [corpus.path, ...operands, ...rest];
  return ["nwdindex", command, ...words.map(quoted)];
}

/** The library's messages name Python's keywords, which mean nothing to someone who clicks. */
export function readable(message) {
  const plain = message.replace(/`(\w+)=([^`\n]*)`/g, (_, name, value) =>
    `${name.replaceAll("_", " ")} ${value === "True" ? "" : value.replace(/[[\]']/g, "")}`.trim(),
  );
  return plain.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());
}
