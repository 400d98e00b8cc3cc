// Making a class and filling it, from the Class page or the Admin page.

import { patch, post, spreadsheetBody, url } from "../core/api.js";
import { h } from "../core/dom.js";
import { nameOf } from "../core/format.js";
import { go, links } from "../core/navigation.js";
import { ask, askToChange } from "./dialogs.js";
import { LABEL, field, labelled, select, spreadsheetField, typed } from "./forms.js";
import { sendRoster, showImported } from "./roster.js";

export function createClass() {
  ask({
    title: "New class",
    content: [
      field("Name", { ...LABEL, name: "name", required: true, placeholder: "Year 7, set B" }),
      field("Id (optional)", {
        ...LABEL,
        name: "id",
        hint: "If an app sends this class’s recordings, use the id that the app sends.",
      }),
      accentField(),
    ],
    submit: "Create class",
    async action(values, signal) {
      const name = typed(values, "name");
      const created = await post(
        "v1/classes",
        { id: typed(values, "id") ?? name, name, accent: typed(values, "accent") },
        { signal },
      );
      go(links.class(created.id));
    },
  });
}

export function renameClass(schoolClass) {
  askToChange({
    title: "Edit the class",
    content: [
      field("Name", { ...LABEL, name: "name", value: nameOf(schoolClass) }),
      accentField(schoolClass.accent),
    ],
    submit: "Save",
    action: (values, signal) =>
      patch(
        url`v1/classes/${schoolClass.id}`,
        { name: typed(values, "name"), accent: typed(values, "accent") },
        { signal },
      ),
  });
}

function accentField(chosen) {
  const choices = [
    ["", "The school’s usual"],
    ["american", "American"],
    ["british", "British"],
  ];
  const hint = "For phonetic symbols and the model voice. Every native accent is accepted.";
  return labelled("Accent", select(choices, chosen, { name: "accent" }), hint);
}

export function addLearner(schoolClass) {
  askToChange({
    title: `Add a learner to ${nameOf(schoolClass)}`,
    content: [
      field("Learner id", {
        ...LABEL,
        name: "learner",
        required: true,
        hint: "Unique in the school, such as a student number or the id that your app sends.",
      }),
      learnerFields({}),
    ],
    submit: "Add learner",
    action(values, signal) {
      const json = [{ learner: typed(values, "learner"), ...learnerDetails(values) }];
      return sendRoster(schoolClass, { json }, signal);
    },
  });
}

export function importRoster(schoolClass) {
  askToChange({
    title: `Import a roster into ${nameOf(schoolClass)}`,
    content: [
      h(
        "p",
        "Choose a class list as your school exports it, as an Excel workbook or a CSV. It needs a column of ids, and can have names and first languages.",
      ),
      h("pre", "learner,name,first_language\n1042,Ana,Portuguese"),
      spreadsheetField("Roster file", "Learners are added or updated. Nobody is removed."),
    ],
    submit: "Import",
    action: async (values, signal) =>
      sendRoster(schoolClass, await spreadsheetBody(values.get("file")), signal, showImported),
  });
}

export function learnerFields({ name, first_language }) {
  return [
    field("Name (optional)", { ...LABEL, name: "name", value: name }),
    field("First language (optional)", { ...LABEL, name: "language", value: first_language }),
  ];
}

export function learnerDetails(values) {
  return { name: typed(values, "name"), first_language: typed(values, "language") };
}
