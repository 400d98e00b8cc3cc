// Each class's homework, and how far it has got.

import { get, url } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { byName, count, day, nameOf } from "../../core/format.js";
import { links } from "../../core/navigation.js";
import { linkButton } from "../../parts/forms.js";
import { card, emptyState, facts, notice, pageHeader } from "../../parts/layout.js";

// With more classes than this, as an admin has, the page lists the classes and not their work.
const MOST_CLASSES_OPENED = 8;

export async function homeworkPage(classId, signal) {
  const all = (await get("v1/classes", { signal })).items.sort(byName);
  const classes = classId ? [findClass(all, classId)] : all;
  const header = pageHeader({
    title: "Homework",
    above: classId && all.length > 1 && h("a", { href: links.homework() }, "All classes"),
    about: "You set it, learners do it on their own phones, and the results come here.",
  });
  if (!classes.length) return [header, noClasses()];
  if (classes.length > MOST_CLASSES_OPENED) return [header, h("ul.tiles", classes.map(classTile))];
  return [header, await Promise.all(classes.map((each) => classCard(each, signal)))];
}

export function findClass(classes, classId) {
  const found = classes.find((each) => each.id === classId);
  if (!found) throw Object.assign(new Error("There is no such class."), { status: 404 });
  return found;
}

function noClasses() {
  const text = "Homework is set for a class. Make one, and add its learners.";
  const actions = linkButton("Go to Classes", links.classes, { style: "primary" });
  return h("div.card", emptyState({ picture: "book", title: "No classes yet", text, actions }));
}

function classTile(schoolClass) {
  return h(
    "li",
    h("a.card", { href: links.homework(schoolClass.id) }, h("h2", nameOf(schoolClass))),
  );
}

async function classCard(schoolClass, signal) {
  const { id } = schoolClass;
  const [{ items }, holders] = await Promise.all([
    get(url`v1/classes/${id}/assignments`, { signal }),
    get(url`v1/classes/${id}/links`, { signal }),
  ]);
  const actions = [
    linkButton("Learners’ links", links.learnerLinks(id)),
    linkButton("Set homework", links.newAssignment({ class: id }), {
      style: "primary",
      picture: "plus",
    }),
  ];
  return card(
    { title: nameOf(schoolClass), about: count(schoolClass.learners, "learner"), actions },
    items.length > 0 && missingLinksNotice(id, schoolClass.learners - holders.learners.length),
    items.length
      ? h("ul.recording-list", items.map(assignmentRow))
      : h(
          "p.muted",
          "No homework yet. Paste a passage or a few words, and it is ready in a minute.",
        ),
  );
}

export function missingLinksNotice(classId, missing) {
  if (!missing) return null;
  const who = `${count(missing, "learner")} ${missing === 1 ? "has" : "have"}`;
  const handOut = h("a", { href: links.learnerLinks(classId) }, "Hand out links");
  return notice("info", `${who} no link yet, and so cannot open their homework. `, handOut, ".");
}

function assignmentRow({ id, title, due_at, items, assigned, done }) {
  return h(
    "li",
    h(
      "div",
      h("a", { href: links.assignment(id) }, title),
      h("p.hint", facts(count(items.length, "item"), due_at && `Due ${day(due_at)}`)),
    ),
    h(
      "span.completion",
      h("span.hint", `${done} of ${assigned} done`),
      h("progress", { value: done, max: assigned || 1, "aria-hidden": "true" }),
    ),
  );
}
