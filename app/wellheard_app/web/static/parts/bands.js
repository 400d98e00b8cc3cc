// What a score from 1 to 9 means, in plain words.

import { h } from "../core/dom.js";
import { fixed } from "../core/format.js";
import { disclosure } from "./layout.js";

export const LOWEST_SCORE = 1;
export const HIGHEST_SCORE = 9;
export const SCALE = [1, 2, 3, 4, 5, 6, 7, 8, 9];

export const BANDS = [
  {
    from: 1,
    to: 2.9,
    label: "Hard to follow",
    meaning: "Listeners catch only some words, even when they try hard.",
  },
  {
    from: 3,
    to: 4.9,
    label: "Takes effort",
    meaning: "Listeners have to concentrate, and miss parts of the message.",
  },
  {
    from: 5,
    to: 6.4,
    label: "Fairly clear",
    meaning: "Listeners get the message, but have to work at some words.",
  },
  {
    from: 6.5,
    to: 7.9,
    label: "Clear",
    meaning: "Listeners follow with little effort. A word here and there takes a moment.",
  },
  {
    from: 8,
    to: 9,
    label: "Very clear",
    meaning: "Listeners follow with no effort, whether or not they hear an accent.",
  },
].map((band, index) => ({ ...band, level: index + 1 }));

/** Goes by the score as printed, so that 6.46 is shown as 6.5 and called what 6.5 is called. */
export function bandOf(score) {
  return BANDS.findLast((band) => Number(fixed(score, 1)) >= band.from);
}

function scoreChip(score) {
  return h("span.score-chip", { "data-band": bandOf(score).level }, fixed(score, 1));
}

export function scoreWithBand(score) {
  return h("span.score-with-band", scoreChip(score), bandOf(score).label);
}

export function bandGuide() {
  const entry = (band) =>
    h(
      "div",
      h(
        "dt",
        h(
          "span.score-chip",
          { "data-band": band.level },
          `${fixed(band.from, 1)}–${fixed(band.to, 1)}`,
        ),
      ),
      h("dd", h("strong", `${band.label}. `), band.meaning),
    );
  return disclosure("What the scores mean", h("dl.band-guide", BANDS.toReversed().map(entry)));
}

/** Whose judgement a score stands for. The shipped models are named default-1, default-2 ... */
export function calibration(model) {
  const text = model.startsWith("default")
    ? "The default score is calibrated on experts’ pronunciation ratings of read speech, " +
      "until your school retrains it on its own ratings of listening effort."
    : `Scored by ${model}, a model retrained on your school’s own ratings.`;
  return h("p.hint", text);
}
