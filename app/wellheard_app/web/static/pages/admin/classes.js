import { get, remove, url } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { byName, nameOf } from "../../core/format.js";
import { links } from "../../core/navigation.js";
import { createClass, importRoster, renameClass } from "../../parts/class-dialogs.js";
import { askToChange } from "../../parts/dialogs.js";
import { button } from "../../parts/forms.js";
import { card, emptyState } from "../../parts/layout.js";
import { rowButtons, table, twoLines } from "../../parts/table.js";

const COLUMNS = [
  {
    label: "Class",
    cell: (each) =>
      twoLines(h("a", { href: links.class(each.id) }, nameOf(each)), `Id: ${each.id}`),
  },
  { label: "Learners", cell: (each) => each.learners },
  { label: "Teachers", cell: (each) => each.teachers.join(", ") || h("span.muted", "None yet") },
  rowButtons(nameOf, () => ({ "Import roster": importRoster, Edit: renameClass, Delete: erase })),
];

export async function classesTab(signal) {
  const { items } = await get("v1/classes", { signal });
  const actions = button("New class", createClass, { style: "primary", picture: "plus" });
  const text = "Make a class, import its roster, then give it to a teacher under Teachers.";
  return card(
    {
      title: "Classes",
      about: "A class is also made when an app first sends a recording for it.",
      actions,
    },
    items.length
      ? table(COLUMNS, items.sort(byName))
      : emptyState({ picture: "people", title: "No classes yet", text }),
  );
}

function erase(schoolClass) {
  askToChange({
    title: `Delete ${nameOf(schoolClass)}?`,
    content: h(
      "p",
      "Its homework is deleted. Its learners are kept, and so are its recordings, for admins.",
    ),
    submit: "Delete class",
    style: "danger",
    action: (_, signal) => remove(url`v1/classes/${schoolClass.id}`, { signal }),
  });
}
