// Work that leaving the page would lose, such as a take that has not been sent.

/** Each gives a question to ask before leaving, or nothing if its work is safe. */
const guards = new Set();

export function guardUnsaved(question, signal) {
  guards.add(question);
  signal.addEventListener("abort", () => guards.delete(question));
}

export function confirmLeaving() {
  const question = openQuestion();
  return !question || confirm(question);
}

export function abandonUnsaved() {
  guards.clear();
}

function openQuestion() {
  return [...guards].map((question) => question()).find(Boolean);
}

addEventListener("beforeunload", (event) => {
  if (openQuestion()) event.preventDefault();
});
