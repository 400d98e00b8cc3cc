// Finds a report's words in the text that they came from, which alone has their punctuation.

import { h } from "./dom.js";

// A pronunciation after a word, as in wind[W AY1 N D].
const PRONUNCIATION = /(?<=\S)\[[^\]]*\]| \[(?:[A-Z]{1,2}[012]? )+[A-Z]{1,2}[012]?\]/g;
const BLANK = "\0";
const LETTER = /[\p{L}\p{N}]/u;

/** A text as a reader should see it. */
export function withoutPronunciations(text) {
  return text.replace(PRONUNCIATION, "");
}

/** A text as the server reads it, so that the words which it returns can be found there. */
export function normalised(text) {
  return text.replace(/\p{Cf}/gu, "").normalize("NFC");
}

/** Each word's `start` and `end` in a normalised text, with its pronunciation; or else null. */
export function wordSpans(text, words) {
  const blanked = blankPronunciations(text);
  let end = 0;
  return words.map((word) => {
    const start = word.error === "inserted" ? -1 : findWord(blanked, word.text, end);
    if (start < 0) return null;
    end = start + word.text.length;
    while (blanked[end] === BLANK) end++;
    return { start, end };
  });
}

/** What stands between spaces, with a pronunciation kept beside its word. */
export function spacedWords(text) {
  const found = blankPronunciations(text).matchAll(/\S+/g);
  return [...found].map((match) => text.slice(match.index, match.index + match[0].length));
}

/** Wraps each word's element with the marks that stand before and after it in the text. */
export function punctuated(typed, words, elements) {
  const text = normalised(typed ?? "");
  const marks = words.map(() => ({ before: "", after: "" }));
  let [previous, end] = [null, 0];
  wordSpans(text, words).forEach((span, position) => {
    if (!span) return;
    const gap = marksOnly(text.slice(end, span.start));
    const opening = previous ? (gap.match(/(?<=\s)\S*$/)?.[0] ?? "") : gap.trim();
    if (previous) previous.after = gap.slice(0, gap.length - opening.length).trimEnd();
    marks[position].before = opening;
    [previous, end] = [marks[position], span.end];
  });
  if (previous) previous.after = marksOnly(text.slice(end)).trimEnd();
  return marks.map(({ before, after }, position) =>
    h(
      "span.punctuated",
      before && h("span.opening", before),
      elements[position],
      after && h("span.closing", after),
    ),
  );
}

function blankPronunciations(text) {
  return text.replace(PRONUNCIATION, (found) => BLANK.repeat(found.length));
}

function findWord(text, word, from) {
  const joins = (inside, outside = "") => LETTER.test(inside) && LETTER.test(outside);
  for (let start = from; word && (start = text.indexOf(word, start)) >= 0; start++) {
    const end = start + word.length;
    if (!joins(text[start], text[start - 1]) && !joins(text[end - 1], text[end])) return start;
  }
  return -1;
}

/** A transcript has words, such as "um", that the report shows as added. */
function marksOnly(gap) {
  return gap.replace(/[\p{L}\p{N}]\S*/gu, "").replace(/\s+/g, " ");
}
