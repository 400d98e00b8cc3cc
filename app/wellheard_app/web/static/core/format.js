// Numbers, dates and names as the pages print them.

// The reader's own variety of English decides the order of day and month.
const LOCALE = navigator.languages.find((language) => /^en(-[A-Z]{2})?$/.test(language)) ?? "en-GB";

const HALF_A_YEAR_MS = 183 * 24 * 3600 * 1000;

export const nameOf = (thing) => thing.name ?? thing.id;
export const byName = (first, second) =>
  nameOf(first).localeCompare(nameOf(second), undefined, { numeric: true });

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const mean = (values) => sum(values) / values.length;

export function count(number, noun) {
  return `${number.toLocaleString(LOCALE)} ${noun}${number === 1 ? "" : "s"}`;
}

export function fixed(value, digits) {
  if (value === null) return "–";
  const size = Math.abs(value).toFixed(digits);
  return value < 0 && Number(size) ? `−${size}` : size;
}

export function signed(value, digits) {
  const text = fixed(value, digits);
  return Number(text) > 0 ? `+${text}` : text;
}

/** As many decimals as a measure of that size deserves. */
export function measured(value) {
  return fixed(value, Math.abs(value) >= 10 || Number.isInteger(value) ? 0 : 2);
}

export function clock(seconds) {
  const whole = Math.floor(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

export function day(time) {
  const date = new Date(time);
  const year = Math.abs(Date.now() - date) < HALF_A_YEAR_MS ? undefined : "numeric";
  return date.toLocaleDateString(LOCALE, { day: "numeric", month: "short", year });
}

export function timeOfDay(time) {
  return new Date(time).toLocaleTimeString(LOCALE, { timeStyle: "short" });
}

export function dayAndTime(time) {
  return `${day(time)}, ${timeOfDay(time)}`;
}
