import { get, patch, post, remove, url } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { byName, nameOf } from "../../core/format.js";
import { askToChange, showSecret } from "../../parts/dialogs.js";
import { LABEL, button, checkboxes, field, typed } from "../../parts/forms.js";
import { card, emptyState } from "../../parts/layout.js";
import { rowButtons, table, twoLines } from "../../parts/table.js";

export async function teachersTab(signal) {
  const [teachers, classes] = await Promise.all([
    get("v1/admin/teachers", { signal }),
    get("v1/classes", { signal }),
  ]);
  const classNames = new Map(classes.items.sort(byName).map((each) => [each.id, nameOf(each)]));
  const taught = (teacher) => teacher.classes.map((id) => classNames.get(id)).join(" · ");
  const columns = [
    { label: "Teacher", cell: (each) => twoLines(nameOf(each), `Signs in as ${each.id}`) },
    { label: "Classes", cell: (each) => taught(each) || h("span.muted", "None yet"), kind: "wide" },
    rowButtons(nameOf, () => ({
      Edit: (each) => edit(each, classNames),
      "Reset password": resetPassword,
      Delete: erase,
    })),
  ];
  const actions = button("New teacher", () => create(classNames), {
    style: "primary",
    picture: "plus",
  });
  const text = "Give each teacher a sign-in of their own, so that their ratings are kept apart.";
  return card(
    { title: "Teachers", about: "A teacher sees only their own classes.", actions },
    teachers.items.length
      ? table(columns, teachers.items.sort(byName))
      : emptyState({ picture: "people", title: "No teachers yet", text }),
  );
}

function create(classNames) {
  askToChange({
    title: "New teacher",
    content: [
      field("Sign-in name", { ...LABEL, name: "id", required: true, autocapitalize: "none" }),
      detailFields({}, classNames),
    ],
    submit: "Create sign-in",
    action: (values, signal) =>
      post("v1/admin/teachers", { id: typed(values, "id"), ...details(values) }, { signal }).then(
        showPassword,
      ),
  });
}

function edit(teacher, classNames) {
  askToChange({
    title: `Edit ${nameOf(teacher)}`,
    content: detailFields(teacher, classNames),
    submit: "Save",
    action: (values, signal) =>
      patch(url`v1/admin/teachers/${teacher.id}`, changes(teacher, values), { signal }),
  });
}

function resetPassword(teacher) {
  askToChange({
    title: `Reset the password of ${nameOf(teacher)}?`,
    content: h("p", "The old password stops working, and they are signed out everywhere."),
    submit: "Reset password",
    action: (_, signal) =>
      post(url`v1/admin/teachers/${teacher.id}/password`, null, { signal }).then(showPassword),
  });
}

function erase(teacher) {
  askToChange({
    title: `Delete ${nameOf(teacher)}?`,
    content: h("p", "Their sign-in and keys stop working. Their classes and ratings are kept."),
    submit: "Delete teacher",
    style: "danger",
    action: (_, signal) => remove(url`v1/admin/teachers/${teacher.id}`, { signal }),
  });
}

function detailFields({ name, classes }, classNames) {
  return [
    field("Full name (optional)", { ...LABEL, name: "name", value: name }),
    classNames.size > 0 && checkboxes("Classes", "classes", [...classNames], classes),
  ];
}

function details(values) {
  return { name: typed(values, "name"), classes: values.getAll("classes") };
}

/** Only what was changed in the form, so that others' changes since the page loaded are kept. */
function changes(teacher, values) {
  const { name, classes } = details(values);
  return {
    ...(name !== teacher.name && { name }),
    add_classes: classes.filter((id) => !teacher.classes.includes(id)),
    remove_classes: teacher.classes.filter((id) => !classes.includes(id)),
  };
}

function showPassword(teacher) {
  showSecret({
    title: `Password for ${nameOf(teacher)}`,
    label: "Password",
    secret: teacher.password,
    text: `They sign in as “${teacher.id}” with this password, and can then change it.`,
  });
}
