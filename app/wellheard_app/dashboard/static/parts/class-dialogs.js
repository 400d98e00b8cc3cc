// Making a class and filling it, from the Class page or the Admin page.

import { patch, post, postCsv, url } from "../core/api.js";
import { h } from "../core/dom.js";
import { nameOf } from "../core/format.js";
import { go, links } from "../core/navigation.js";
import { ask, askToChange } from "./dialogs.js";
import { LABEL, csvField, field, typed } from "./forms.js";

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
    ],
    submit: "Create class",
    async action(values) {
      const name = typed(values, "name");
      const created = await post("v1/classes", { id: typed(values, "id") ?? name, name });
      go(links.class(created.id));
    },
  });
}

export function renameClass(schoolClass) {
  askToChange({
    title: "Rename the class",
    content: field("Name", { ...LABEL, name: "name", value: nameOf(schoolClass) }),
    submit: "Rename",
    action: (values) => patch(url`v1/classes/${schoolClass.id}`, { name: typed(values, "name") }),
  });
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
    action: (values) =>
      post(url`v1/classes/${schoolClass.id}/roster`, [
        { learner: typed(values, "learner"), ...learnerDetails(values) },
      ]),
  });
}

export function importRoster(schoolClass) {
  askToChange({
    title: `Import a roster into ${nameOf(schoolClass)}`,
    content: [
      h("p", "Save it as “CSV UTF-8”, with these headings. Only the first is required."),
      h("pre", "learner,name,first_language\n1042,Ana,Portuguese"),
      csvField("Roster file", "Learners are added or updated. Nobody is removed."),
    ],
    submit: "Import",
    action: (values) => postCsv(url`v1/classes/${schoolClass.id}/roster`, values.get("file")),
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
