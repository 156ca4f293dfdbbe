// Numbers as the page writes them.

export const whole = (number) => number.toLocaleString("en-US");

/** A score. JSON has null for those that are infinite or undefined. */
export function decimal(number, places = 3) {
  if (number == null) return "–";
  const tiny = number !== 0 && Math.abs(number) < 0.5 * 10 ** -places;
  const digits = Math.abs(number) >= 100 ? Math.min(places, 1) : places;
  const style = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  const text = tiny ? number.toExponential(1) : number.toLocaleString("en-US", style);
  return text.replace(/-/g, "−");
}

/** A score of some measure. A p of 0 is one too small to be held. */
export const score = (measure, value) =>
  measure === "fisher" && value === 0 ? "<1e−300" : decimal(value);

export const percent = (share) =>
  share == null
    ? "–"
    : `${(100 * share).toLocaleString("en-US", { maximumSignificantDigits: 2 })}%`;

export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

export const unitNoun = (unit) => unit.split(":")[0];

export const shortened = (text, most) => {
  const characters = Array.from(text);
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
};
