// Sends a roster, asks about ids that someone else has, and says what an import did.

import { post, url } from "../core/api.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { askToChange, show } from "./dialogs.js";
import { disclosure, figures } from "./layout.js";

/** `request` holds the roster as `json`, or as a `body` with its `headers`. */
export async function sendRoster(schoolClass, request, signal, onImported = () => {}) {
  const path = url`v1/classes/${schoolClass.id}/roster`;
  try {
    onImported(await post(path, null, { ...request, signal }));
  } catch (error) {
    if (error.code !== "learner_conflict") throw error;
    askAboutConflicts(error.conflicts, (query, newSignal) =>
      sendRoster(schoolClass, { ...request, query }, newSignal, onImported),
    );
  }
}

function askAboutConflicts(conflicts, sendAgain) {
  function question({ learner, name, known_name }, index) {
    const owner = known_name ?? "a learner in another class";
    const choice = (value, label) =>
      h("label.choice", h("input", { type: "radio", name: index, value, required: true }), label);
    return h(
      "fieldset.conflict",
      h("legend", `The id ${learner} belongs to ${owner}. Is ${name ?? "this"} the same person?`),
      choice("same", "Yes, the same learner, who keeps their recordings"),
      choice("new", "No, a new learner, who gets a new id"),
    );
  }

  function action(values, signal) {
    const idsOf = (choice) =>
      conflicts.filter((_, index) => values.get(index) === choice).map((each) => each.learner);
    return sendAgain({ same: idsOf("same"), new: idsOf("new") }, signal);
  }

  askToChange({
    title: conflicts.length > 1 ? "These ids are in use" : "That id is in use",
    content: [h("p", "Nothing has been saved yet."), conflicts.map(question)],
    submit: "Save",
    action,
  });
}

export function showImported({ learners, added, changed, passed_over, ignored_columns }) {
  const named = ({ learner, name }) => (name ? `${name} (${learner})` : learner);
  const change = (each) =>
    each.old_name && each.old_name !== each.name
      ? `${named(each)}, who was ${each.old_name}`
      : named(each);
  show(
    "Roster imported",
    figures(
      { label: "Added", value: added.length },
      { label: "Changed", value: changed.length },
      { label: "Passed over", value: passed_over.length },
    ),
    h("p.muted", `The file lists ${count(learners, "learner")}.`),
    listing("Passed over", passed_over, ({ row, message }) => `Row ${row}: ${message}`),
    listing("Columns that were not used", ignored_columns, String),
    listing("Changed", changed, change),
    listing("Added", added, named),
  );
}

function listing(title, entries, describe) {
  if (!entries.length) return null;
  const items = entries.map((entry) => h("li", describe(entry)));
  return Object.assign(disclosure(title, h("ul.bullets", items)), { open: true });
}
