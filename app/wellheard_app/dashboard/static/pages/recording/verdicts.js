// How a word or a sound went. Each verdict is also the class that styles it.

const CLEAR_FROM = 70;

export const VERDICTS = {
  clear: "Clear",
  shaky: "Could be clearer",
  mispronounced: "Mispronounced",
  omitted: "Left out",
  inserted: "Added",
};

export function verdictOf(wordOrPhone) {
  const { error, score } = wordOrPhone;
  if (error) return error in VERDICTS ? error : "mispronounced";
  return score < CLEAR_FROM || isStressMisplaced(wordOrPhone) ? "shaky" : "clear";
}

export function isStressMisplaced({ stress }) {
  return Boolean(stress) && stress.heard !== stress.expected;
}
