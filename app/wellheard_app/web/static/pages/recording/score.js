// The score from 1 to 9, how sure it is, and the scores out of 100.

import { h } from "../../core/dom.js";
import { fixed } from "../../core/format.js";
import {
  HIGHEST_SCORE,
  LOWEST_SCORE,
  SCALE,
  bandGuide,
  bandOf,
  calibration,
} from "../../parts/bands.js";
import { share } from "../../parts/chart.js";
import { card } from "../../parts/layout.js";

const PARTS = {
  accuracy: "Sounds",
  fluency: "Flow",
  prosody: "Rhythm and tune",
  completeness: "Words said",
};

export function scoreCard({ comprehensibility, scores, message }) {
  const title = "How easy to understand";
  if (!comprehensibility) {
    const tooShort =
      "One or two words are too few for a score from 1 to 9. Record a whole sentence to get one.";
    return card({ title }, h("p.muted", message ?? tooShort), partScores(scores));
  }
  const { score, interval, model } = comprehensibility;
  const band = bandOf(score);
  return card(
    { title },
    h(
      "div.headline",
      h("p.big-score", h("strong", fixed(score, 1)), ` of ${HIGHEST_SCORE}`),
      h("div", h("p.band-name", band.label), h("p.muted", band.meaning)),
    ),
    scale(score, interval),
    partScores(scores),
    calibration(model),
    bandGuide(),
  );
}

function scale(score, [low, high]) {
  const place = (value) => `${share(value, LOWEST_SCORE, HIGHEST_SCORE)}%`;
  return h(
    "div",
    h(
      "div.scale",
      { "aria-hidden": "true", vars: { low: place(low), high: place(high), value: place(score) } },
      h("div.track", h("span.range"), h("span.marker")),
      h(
        "div.scale-points",
        SCALE.map((point) => h("span", point)),
      ),
    ),
    h("p.hint", `Most raters would give between ${fixed(low, 1)} and ${fixed(high, 1)}.`),
  );
}

function partScores(scores) {
  const part = ([name, label]) =>
    h("div", h("dt", label), h("dd", h("strong", scores[name]), h("span.hint", " of 100")));
  return h("dl.part-scores", Object.entries(PARTS).map(part));
}
