// How a try went: stars, the words, what changed since the last try, and one tip at a time.

import { fill, h } from "../core/dom.js";
import { url } from "../core/http.js";
import { normalised, punctuated, withoutPronunciations, wordSpans } from "../core/punctuation.js";
import { play, takeOverSound } from "../core/sound.js";
import { VERDICTS, overruled, verdictOf } from "../pages/recording/verdicts.js";
import { button } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { card, notice } from "../parts/layout.js";
import { request } from "./api.js";
import { soundButton, starCount, stars } from "./pieces.js";

const PRAISE = { 1: "Good try!", 2: "Good!", 3: "Very good!" };
const RANKS = { omitted: 0, mispronounced: 1, shaky: 2, clear: 3 };
const CHANGES = { better: "better than before", worse: "not as good as before" };
const WORDS_NAMED = 5;
// A word cut exactly at its edges loses its first and last sounds to the ear.
const MARGIN_S = 0.04;

export function resultView({ item, assessment, earlier, mark, voice }) {
  const { report } = assessment;
  if (mark === null) {
    return {
      summary: notice(
        "trouble",
        report?.message ?? "We could not hear all of it. Please try again.",
      ),
    };
  }
  const words = judgedWords(item, assessment);
  const changes =
    item.text && !item.choices && earlier ? changesSince(judgedWords(item, earlier), words) : [];
  const compare = comparer(assessment, voice);
  const summary = h(
    "div.outcome",
    stars(mark),
    h("p.praise", item.choices ? pairVerdict(report.choice, mark) : PRAISE[starCount(mark)]),
    changeList(words, changes, "better", "Better now:"),
    changeList(words, changes, "worse", "Was better before:"),
    soundButton("Hear me", () => compare.whole(), { style: "quiet", picture: "play" }),
  );
  const tip = !(item.choices && !mark) && tipCard(report.advice, words, compare);
  if (item.choices) return { summary, tip };
  return { summary, tip, words: markedWords(item, report, words, changes, compare) };
}

function judgedWords(item, { id, report }) {
  return overruled(
    report.words,
    item.comments.filter((comment) => comment.assessment === id),
  );
}

function pairVerdict({ heard }, mark) {
  if (mark) return "Yes! That is the right word.";
  return heard
    ? `We heard “${withoutPronunciations(heard)}”. Listen, and try again.`
    : "We did not hear the word. Listen, and try again.";
}

/** By position in `words`: "better", "worse" or null. Both tries have the text's words in order. */
function changesSince(earlierWords, words) {
  const before = earlierWords.filter((word) => word.error !== "inserted");
  return words.map((word) => {
    if (word.error === "inserted") return null;
    const step = RANKS[verdictOf(word)] - RANKS[verdictOf(before.shift() ?? word)];
    return step ? (step > 0 ? "better" : "worse") : null;
  });
}

function changeList(words, changes, change, label) {
  const changed = words
    .filter((_, position) => changes[position] === change)
    .map((word) => word.text);
  const named =
    changed.slice(0, WORDS_NAMED).join(", ") + (changed.length > WORDS_NAMED ? "…" : "");
  return (
    changed.length > 0 &&
    h(`p.${change}`, icon(change === "better" ? "up" : "down"), ` ${label} `, h("strong", named))
  );
}

/** Plays the model voice's word, and the learner's own straight after. */
function comparer({ id, report }, voice) {
  let recording = null;
  const own = async () =>
    (recording ??= await (await request("GET", url`v1/assessments/${id}/audio`)).blob());
  const text = normalised(report.transcript);
  const spans = wordSpans(text, report.words);
  return {
    async whole() {
      const playing = takeOverSound();
      await play(await own(), playing);
    },
    async word(position) {
      const [span, { start_s, end_s, text: word }] = [spans[position], report.words[position]];
      const playing = takeOverSound();
      // The text may give the word a pronunciation of its own. A masked word has no letters.
      const written = span ? text.slice(span.start, span.end) : word;
      if (/[\p{L}\p{N}]/u.test(written)) await voice(written, playing);
      if (start_s !== null)
        await play(await own(), playing, Math.max(0, start_s - MARGIN_S), end_s + MARGIN_S);
    },
  };
}

function markedWords(item, report, words, changes, compare) {
  const control = (word, position) => {
    const [verdict, change] = [verdictOf(word), changes[position]];
    const arrow = change && h(`span.arrow.${change}`, icon(change === "better" ? "up" : "down"));
    const made = soundButton([word.text, arrow], () => compare.word(position), {
      style: `word.${verdict}`,
    });
    made.ariaLabel = [`${word.text}: ${VERDICTS[verdict]}`, CHANGES[change]]
      .filter(Boolean)
      .join(", ");
    return made;
  };
  const shown = punctuated(report.transcript, words, words.map(control)).filter(
    (_, position) => words[position].error !== "inserted",
  );
  return [
    item.prompt && [h("p.topic", item.prompt), h("p.hint", "We heard:")],
    h("div.words", { "data-kind": item.kind }, shown),
    h("p.hint", "Press a word to hear it, then you."),
  ];
}

function tipCard(allAdvice, words, compare) {
  const isOverruled = (each) =>
    each.words.length && each.words.every((position) => words[position].verdict === "right");
  const advice = allAdvice.filter((each) => !isOverruled(each));
  if (!advice.length) return null;
  const body = h("div.stack", { "aria-live": "polite" });
  let shown = 0;

  function draw() {
    const { headline, message, tip, phone, words: examples } = advice[shown];
    const example = (position) =>
      soundButton(h("span", markLetters(words[position], phone)), () => compare.word(position), {
        style: "example",
        picture: "speaker",
      });
    fill(
      body,
      h("p.headline-tip", headline ?? message),
      examples.length > 0 &&
        h(
          "div.actions",
          examples
            .filter((position) => words[position].text)
            .slice(0, 3)
            .map(example),
        ),
      tip && h("p", tip),
    );
  }

  function another() {
    shown = (shown + 1) % advice.length;
    draw();
  }

  draw();
  return card(
    { title: "A tip for you" },
    body,
    advice.length > 1 && button("Another tip", another, { style: "quiet" }),
  );
}

/** The word, with the letters of the faulty sound marked, or else of its stressed syllable. */
function markLetters({ text, phones, stress, syllables }, sound) {
  const faulty = phones.filter((phone) => phone.error && (!sound || phone.phone === sound));
  if (!faulty.length && syllables && stress && stress.heard !== stress.expected) {
    return syllables.map(({ letters }, index) =>
      index + 1 === stress.expected ? h("mark", letters) : letters,
    );
  }
  const spans = faulty.map((phone) => phone.letter_span).filter(Boolean);
  const isFaulty = (index) => spans.some(([start, end]) => start <= index && index < end);
  return [...text].map((letter, index) => (isFaulty(index) ? h("mark", letter) : letter));
}
