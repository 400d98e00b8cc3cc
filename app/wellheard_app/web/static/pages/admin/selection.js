// Which ratings a retraining or an evaluation uses.

import { h } from "../../core/dom.js";
import { byName, nameOf } from "../../core/format.js";
import { LABEL, checkboxes, field, typed } from "../../parts/forms.js";

export function selectionFields(classes) {
  const choices = classes.toSorted(byName).map((each) => [each.id, nameOf(each)]);
  return [
    choices.length > 1 && checkboxes("Only these classes", "classes", choices),
    h(
      "div.field-row",
      field("Only this exercise", { ...LABEL, name: "exercise" }),
      field("Only ratings given since", { type: "date", name: "since" }),
    ),
  ];
}

export function selectionOf(values) {
  const [exercise, since] = [typed(values, "exercise"), typed(values, "since")];
  return {
    classes: values.getAll("classes"),
    exercises: exercise ? [exercise] : [],
    rated_after: since && new Date(`${since}T00:00`).toISOString(),
  };
}
