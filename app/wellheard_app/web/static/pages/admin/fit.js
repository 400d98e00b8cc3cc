// How a retrained model did: predicted against rated, and the statistics of its fit.

import { h } from "../../core/dom.js";
import { count, fixed, signed } from "../../core/format.js";
import { measureLabel } from "../../core/glossary.js";
import { SCORE_AXIS, chart, dot, legend, stretched } from "../../parts/chart.js";
import { disclosure } from "../../parts/layout.js";
import { table } from "../../parts/table.js";

const number = (label, cell) => ({ label, cell, kind: "number" });

const AGREEMENT_COLUMNS = [
  { label: "On held-out learners", cell: (row) => row.name },
  number("Error (points)", (row) => fixed(row.error, 2)),
  number("Bias", (row) => signed(row.bias, 2)),
  number("Correlation (r)", (row) => fixed(row.r, 2)),
];
const COEFFICIENT_COLUMNS = [
  { label: "Measure", cell: (row) => measureLabel(row.measure) },
  number("B", (row) => fixed(row.b, 3)),
  number("Beta", (row) => fixed(row.beta, 2)),
  number("p", ({ p }) => (p !== null && p < 0.001 ? "< 0.001" : fixed(p, 3))),
  number("VIF", (row) => fixed(row.vif, 1)),
];
const RATER_COLUMNS = [
  { label: "Rater", cell: (row) => row.rater },
  number("Ratings", (row) => row.ratings),
  number("Leniency (points)", (row) => signed(row.offset, 2)),
];

export function fitReport(statistics, model) {
  const { points, current_model, current, held_out, coefficients, raters } = statistics;
  const [before, after] = [`Before: ${current_model}`, `Retrained: ${model}`];
  return [
    points.length > 0 &&
      h(
        "div.halves",
        agreementPlot(before, points, "current"),
        agreementPlot(after, points, "predicted"),
      ),
    points.length > 0 &&
      legend(
        ["dot", "A recording, scored by a fit that left its learner out"],
        ["diagonal", "Perfect agreement"],
      ),
    table(AGREEMENT_COLUMNS, [
      { ...current, name: before },
      { ...held_out, name: after },
    ]),
    disclosure(
      "Coefficients and raters",
      h("p", describeFit(statistics)),
      table(COEFFICIENT_COLUMNS, coefficients),
      raters.length > 0 && table(RATER_COLUMNS, raters),
    ),
  ];
}

export function agreementPlot(title, points, scoreKey) {
  const frame = {
    x: { ...SCORE_AXIS, title: "Rated" },
    y: { ...SCORE_AXIS, title: "Predicted" },
    description: `${title}: predicted against rated, for ${count(points.length, "recording")}`,
    shape: "square",
  };
  const draw = (across, down) => [
    stretched("diagonal", "M0 100L100 0"),
    points.map((point) => dot([across(point.rated), down(point[scoreKey])])),
  ];
  return h("div", h("h3", title), chart(frame, draw));
}

function describeFit({ ratings, recordings, learners, r_squared, intercept, rater_agreement }) {
  const agreement =
    rater_agreement === null
      ? "Too few recordings have two raters to say how far they agree."
      : `Two raters agree with r = ${fixed(rater_agreement, 2)}.`;
  return (
    `Fitted on ${count(ratings, "rating")} of ${count(recordings, "recording")} by ${count(learners, "learner")}. ` +
    `R² is ${fixed(r_squared, 2)} and the intercept ${fixed(intercept, 2)}. ${agreement}`
  );
}
