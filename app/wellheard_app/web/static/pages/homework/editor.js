// Sets a new assignment, or changes one.

import { get, patch, post, url } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { byName, nameOf } from "../../core/format.js";
import { go, links } from "../../core/navigation.js";
import { guardUnsaved } from "../../core/unsaved.js";
import {
  LABEL,
  checkboxes,
  field,
  form,
  labelled,
  select,
  submitButton,
  typed,
} from "../../parts/forms.js";
import { card, notice, pageHeader } from "../../parts/layout.js";
import { createComposer } from "./composer.js";
import { createItemList } from "./item-list.js";
import { findClass } from "./page.js";

const ACCENTS = [
  ["", "The class’s usual"],
  ["american", "American"],
  ["british", "British"],
];
const FROM_PROBLEMS =
  "These items practise the sounds that went wrong most. Change them as you like.";
const TRIES_KEPT = "An item that you reword starts again with no tries. Its recordings are kept.";

export async function editorPage(id, signal, parameters) {
  const draft = id
    ? await get(url`v1/assignments/${id}`, { signal })
    : await newDraft(parameters, signal);
  const schoolClass = await get(url`v1/classes/${draft.class}/summary`, { signal });
  const usual = findClass((await get("v1/classes", { signal })).items, draft.class).accent;
  const accent = select(ACCENTS, draft.accent ?? "", { name: "accent" });
  const items = createItemList(draft.items, () => accent.value || usual);
  const composer = createComposer(items.add);
  const learners = learnerChooser(schoolClass.learners, draft.learners);

  function details(values) {
    return {
      title: typed(values, "title"),
      instructions: typed(values, "instructions"),
      due_at: dueTime(values.get("due"), draft.due_at),
      accent: accent.value || null,
      learners: learners.chosen(),
      items: items.values(),
    };
  }

  async function save(values) {
    await composer.addTyped();
    const wanted = details(values);
    if (!wanted.items.length) throw new Error("Add something for the learners to say.");
    if (wanted.learners?.length === 0) throw new Error("Choose at least one learner.");
    const saved = id
      ? await patch(url`v1/assignments/${id}`, changes(wanted))
      : await post(url`v1/classes/${draft.class}/assignments`, wanted);
    loaded = wanted;
    if (!signal.aborted) go(links.assignment(saved.id));
  }

  /** Only these are sent, so that a colleague's changes since the page loaded are kept. */
  function changes(wanted) {
    const isChanged = ([name, value]) => JSON.stringify(value) !== JSON.stringify(loaded[name]);
    return Object.fromEntries(Object.entries(wanted).filter(isChanged));
  }

  const element = form(
    save,
    h(
      "div.card",
      h(
        "div.field-row",
        field("Title", {
          ...LABEL,
          name: "title",
          value: draft.title,
          required: true,
          placeholder: "Week 1",
        }),
        field("Due (optional)", {
          type: "date",
          name: "due",
          value: draft.due_at && localDate(draft.due_at),
        }),
        labelled("Model voice", accent),
      ),
      field("A note for the learners (optional)", {
        name: "instructions",
        maxlength: 2000,
        value: draft.instructions,
      }),
      learners.element,
    ),
    card(
      { title: "What they will say", about: id && TRIES_KEPT },
      !id && draft.items.length > 0 && notice("info", FROM_PROBLEMS),
      items.element,
      composer.element,
    ),
    h("div.actions.end", submitButton(id ? "Save changes" : "Set homework")),
  );
  let loaded = details(new FormData(element));
  const isUnsaved = () =>
    composer.hasTyped() || Object.keys(changes(details(new FormData(element)))).length > 0;
  guardUnsaved(
    () => isUnsaved() && "This homework has not been saved. Leave, and lose it?",
    signal,
  );

  const above = h("a", { href: links.homework(draft.class) }, nameOf(schoolClass));
  return h(
    "div.stack.narrow",
    pageHeader({ title: id ? "Edit homework" : "Set homework", above }),
    element,
  );
}

async function newDraft(parameters, signal) {
  const [classId, learner] = [parameters.get("class"), parameters.get("learner")];
  const source = learner ? url`v1/learners/${learner}` : url`v1/classes/${classId}`;
  const practice = parameters.has("practice") && (await get(`${source}/practice`, { signal }));
  return { class: classId, learners: learner && [learner], items: [], ...practice };
}

function learnerChooser(members, chosen) {
  const choices = members.toSorted(byName).map((each) => [each.id, nameOf(each)]);
  const boxes = checkboxes("Who it is for", "learners", choices, chosen ?? []);
  const everyone = h("input", {
    type: "checkbox",
    checked: !chosen,
    onchange: () => (boxes.hidden = everyone.checked),
  });
  boxes.hidden = !chosen;
  const ticked = () => [...boxes.querySelectorAll(":checked")].map((box) => box.value);
  return {
    element: h("div", h("label.choice", everyone, "For the whole class"), boxes),
    chosen: () => (everyone.checked ? null : ticked()),
  };
}

/** The end of that day where the teacher is, unless the day is the one that was set before. */
export function dueTime(date, before) {
  if (before && date === localDate(before)) return before;
  return date ? new Date(`${date}T23:59`).toISOString() : null;
}

function localDate(time) {
  const date = new Date(time);
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
