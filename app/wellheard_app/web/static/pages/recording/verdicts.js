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
  const { error, score, severity, verdict } = wordOrPhone;
  if (verdict) return verdict === "right" ? "clear" : "mispronounced";
  if (severity === "slight") return "shaky";
  if (error) return error in VERDICTS ? error : "mispronounced";
  return score < CLEAR_FROM || isStressMisplaced(wordOrPhone) ? "shaky" : "clear";
}

export function isStressMisplaced({ stress }) {
  return Boolean(stress) && stress.heard !== stress.expected;
}

/** The words, with the latest `verdict` that a teacher gave each. A right one has no faults. */
export function overruled(words, comments) {
  return words.map((word, position) => {
    const verdict = comments.findLast((each) => each.word === position && each.verdict)?.verdict;
    if (!verdict) return word;
    if (verdict === "wrong") return { ...word, verdict, error: "mispronounced" };
    const phones = word.phones
      .filter((phone) => phone.error !== "inserted")
      .map((phone) => ({ ...phone, verdict, error: null, severity: null }));
    return { ...word, verdict, phones, error: null, heard_as: null, stress: null };
  });
}
