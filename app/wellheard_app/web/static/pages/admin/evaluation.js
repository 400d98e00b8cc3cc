// Tries a stored model, unchanged, on chosen ratings.

import { post, url } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { count, fixed, signed } from "../../core/format.js";
import { ask, show } from "../../parts/dialogs.js";
import { figures } from "../../parts/layout.js";
import { agreementPlot } from "./fit.js";
import { selectionFields, selectionOf } from "./selection.js";

export function evaluate({ name }, classes) {
  ask({
    title: `Evaluate ${name}`,
    content: [
      h(
        "p",
        "Compare its scores with your ratings. For a fair test, choose ratings that it was not fitted on. Leave these empty to use them all.",
      ),
      selectionFields(classes),
    ],
    submit: "Evaluate",
    action: (values, signal) =>
      post(url`v1/admin/models/${name}/evaluate`, selectionOf(values), { signal }).then(
        showEvaluation,
      ),
  });
}

function showEvaluation({ model, recordings, learners, r, error, bias, rater_agreement, points }) {
  show(
    `${model} against your ratings`,
    h("p.muted", `${count(recordings, "recording")} by ${count(learners, "learner")}.`),
    figures(
      { label: "Error", value: fixed(error, 2), note: "points, root mean square" },
      { label: "Bias", value: signed(bias, 2), note: "score minus rating" },
      {
        label: "Correlation",
        value: fixed(r, 2),
        note: `between raters: ${fixed(rater_agreement, 2)}`,
      },
    ),
    agreementPlot(model, points, "predicted"),
  );
}
