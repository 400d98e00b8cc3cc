// Which model is live, the stored ones, and what to do with them.

import { get, post, url } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { count, dayAndTime } from "../../core/format.js";
import { refresh } from "../../core/navigation.js";
import { calibration } from "../../parts/bands.js";
import { askToChange, show } from "../../parts/dialogs.js";
import { actionButton, button } from "../../parts/forms.js";
import { card, notice } from "../../parts/layout.js";
import { rowButtons, table, twoLines } from "../../parts/table.js";
import { waitForJob } from "../../parts/waiting.js";
import { evaluate } from "./evaluation.js";
import { fitReport } from "./fit.js";
import { retrainingCard } from "./retraining.js";

const COLUMNS = [
  {
    label: "Model",
    cell: (model) =>
      twoLines(model.name, model.created_at ? dayAndTime(model.created_at) : "Built in"),
  },
  { label: "Fitted on", cell: (model) => model.fitted_on, kind: "wide" },
  { label: "State", cell: state },
];

export async function modelsTab(signal) {
  const [models, classes] = await Promise.all([
    get("v1/admin/models", { signal }),
    get("v1/classes", { signal }),
  ]);
  const [outcome, stored] = [h("div.slot"), h("div")];
  fill(stored, storedCard(models, classes.items));

  async function showOutcome({ model, activated, message, statistics }) {
    fill(stored, storedCard(await get("v1/admin/models", { signal }), classes.items));
    const summary = notice(activated ? "good" : "info", message);
    fill(outcome, card({ title: "Result" }, summary, statistics && fitReport(statistics, model)));
    outcome.scrollIntoView({ block: "start" });
  }

  return [
    models.upgrading
      ? upgradeNotice(models.stale_recordings)
      : models.stale_recordings > 0 && staleCard(models.stale_recordings, signal),
    retrainingCard(models, classes.items, showOutcome, signal),
    outcome,
    stored,
  ];
}

function storedCard({ items, live, can_roll_back }, classes) {
  const buttons = rowButtons(
    (model) => model.name,
    (model) => ({
      "Make live": model.usable && !model.live && activate,
      Details: model.created_at && showDetails,
      Evaluate: model.usable && (() => evaluate(model, classes)),
    }),
  );
  return card(
    {
      title: "Stored models",
      about: "A change takes effect at once. Reports that have been given never change.",
      actions: can_roll_back && button("Roll back", () => rollBack(live)),
    },
    table([...COLUMNS, buttons], items),
    calibration(live),
  );
}

function state({ live, usable }) {
  if (live) return h("span.chip.live", "Live");
  return h("span.chip", usable ? "Not in use" : "Out of date");
}

async function showDetails({ name }) {
  const { statistics } = await get(url`v1/admin/models/${name}`);
  show(name, statistics ? fitReport(statistics, name) : h("p", "It has no statistics of its fit."));
}

function activate({ name }) {
  askToChange({
    title: `Make ${name} live?`,
    content: h(
      "p",
      "New recordings, class pages and progress charts will use it. You can roll back.",
    ),
    submit: "Make live",
    action: (_, signal) => post(url`v1/admin/models/${name}/activate`, null, { signal }),
  });
}

function rollBack(live) {
  askToChange({
    title: "Roll back?",
    content: h("p", `The model that was live before ${live} takes its place. Both are kept.`),
    submit: "Roll back",
    action: (_, signal) =>
      post("v1/admin/models/rollback", { live }, { signal }).catch((error) => {
        if (error.status === 409) refresh();
        throw error;
      }),
  });
}

function upgradeNotice(stale) {
  const text = `Wellheard has been upgraded, and is measuring its recordings again by itself: ${count(stale, "recording")} to go. Until then they keep the scores that they had.`;
  return notice("info", text);
}

function staleCard(stale, signal) {
  const status = h("div.slot");
  async function extract() {
    const path = "v1/admin/extract";
    const { extracted, skipped } = await waitForJob(
      path,
      await post(path),
      status,
      "Measuring…",
      signal,
    );
    const skips = skipped
      ? ` Skipped ${skipped}, whose audio is gone or no longer gets a score.`
      : "";
    show("Measured again", h("p", `Measured ${count(extracted, "recording")}.${skips}`));
    refresh();
  }
  return card(
    {
      title: `${count(stale, "recording")} to measure again`,
      about:
        "An earlier version of Wellheard measured them, so they keep their old scores, and retraining leaves them out.",
      actions: actionButton("Measure again", extract, { style: "primary" }),
    },
    status,
  );
}
