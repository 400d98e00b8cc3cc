// The ratings so far, and the button that fits a new model to them.

import { post, spreadsheetBody } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { links } from "../../core/navigation.js";
import { askToChange, show } from "../../parts/dialogs.js";
import {
  button,
  form,
  labelled,
  linkButton,
  select,
  spreadsheetField,
  submitButton,
} from "../../parts/forms.js";
import { card, disclosure, figures } from "../../parts/layout.js";
import { waitForJob } from "../../parts/waiting.js";
import { selectionFields, selectionOf } from "./selection.js";

const RETRAIN = "v1/admin/retrain";
const METHODS = [
  ["shrinkage", "Adjust the live model (recommended)"],
  ["paper", "The six measures of Saito et al., by least squares"],
];

export function retrainingCard(models, classes, onFinished, signal) {
  const status = h("div.slot");

  async function retrain(values) {
    const request = {
      ...selectionOf(values),
      method: values.get("method"),
      activate: values.has("activate"),
    };
    const job = await post(RETRAIN, request);
    await onFinished(await waitForJob(RETRAIN, job, status, "Retraining…", signal));
  }

  const activate = h("input", { type: "checkbox", name: "activate", checked: true });
  return card(
    {
      title: "Retrain on your school’s ratings",
      about:
        "A new model goes live only if it beats the current one on learners that it has not seen.",
      actions: [
        button("Import ratings", importRatings, { picture: "upload" }),
        linkButton("See ratings", links.ratings),
        linkButton("Rate recordings", links.rate, { picture: "headphones" }),
      ],
    },
    figures(
      tally("Rated recordings", models.rated_recordings, models.needed_recordings),
      tally("Learners rated", models.rated_learners, models.needed_learners),
    ),
    form(
      retrain,
      disclosure(
        "Options",
        labelled("Method", select(METHODS, "shrinkage", { name: "method" })),
        selectionFields(classes),
        h("label.choice", activate, "Make the new model live if it is better"),
      ),
      status,
      h("div.actions", submitButton("Retrain")),
    ),
  );
}

function tally(label, value, needed) {
  return {
    label,
    value,
    note: value < needed ? `${needed - value} more needed` : "Enough to retrain",
  };
}

function importRatings() {
  askToChange({
    title: "Import ratings",
    content: [
      h(
        "p",
        "Choose an Excel workbook or a CSV with these headings. You can start from a class’s exported CSV: add the last two columns, and leave both empty where nobody has rated.",
      ),
      h("pre", "assessment,rater,score\n5f2b7c9e0a1d4e6f8b3c2a10,rater-1,6"),
      spreadsheetField(
        "Ratings file",
        "Scores run from 1 to 9. A rater’s new rating replaces their old one.",
      ),
    ],
    submit: "Import",
    async action(values, signal) {
      const request = await spreadsheetBody(values.get("file"));
      const { saved } = await post("v1/ratings", null, { ...request, signal });
      show("Ratings imported", h("p", `Saved ${count(saved, "rating")}.`));
    },
  });
}
