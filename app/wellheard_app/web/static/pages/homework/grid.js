// One assignment's results: learners by items. It updates by itself.

import { get, post, remove, url, watch } from "../../core/api.js";
import { fill, h, refill } from "../../core/dom.js";
import { byName, count, day, dayAndTime, fixed, nameOf } from "../../core/format.js";
import { go, links } from "../../core/navigation.js";
import { withoutPronunciations } from "../../core/punctuation.js";
import { bandOf } from "../../parts/bands.js";
import { ask, show } from "../../parts/dialogs.js";
import { actionButton, button, field, labelled, linkButton, select } from "../../parts/forms.js";
import { facts, figures, notice, pageHeader } from "../../parts/layout.js";
import { dueTime } from "./editor.js";
import { findClass, missingLinksNotice } from "./page.js";

const STATES = { not_started: "Not started", started: "Started", done: "Done" };
const KEY =
  "Each cell has the best try, then the latest and the number of tries. Sentences are scored from 1 to 9, and one or two words out of 100. Choose a cell to listen and comment.";

export async function gridPage(id, signal) {
  const [assignment, classes] = await Promise.all([
    get(url`v1/assignments/${id}`, { signal }),
    get("v1/classes", { signal }),
  ]);
  const holders = await get(url`v1/classes/${assignment.class}/links`, { signal });
  const [trouble, top] = [h("div.slot"), h("div.stack")];
  const area = h("div.scrolls", { tabindex: 0, role: "group", "aria-label": "Results" });

  function onChange({ assignment: { items }, learners }) {
    const inState = (state) => learners.filter((each) => each.state === state).length;
    const unlinked = learners.filter((each) => !holders.learners.includes(each.learner));
    refill(
      top,
      missingLinksNotice(assignment.class, unlinked.length),
      figures(
        ...Object.entries(STATES)
          .reverse()
          .map(([state, label]) => ({ label, value: inState(state) })),
      ),
    );
    refill(area, grid(items, learners));
  }

  function onTrouble(error) {
    if (!error) fill(trouble);
    else if (!trouble.hasChildNodes())
      fill(trouble, notice("trouble", `Not up to date. ${error.message}`));
  }

  await watch(url`v1/assignments/${id}/results`, { signal, onChange, onTrouble });
  return [header(assignment, classes.items), trouble, h("div.card", top, area, h("p.hint", KEY))];
}

function header(assignment, classes) {
  const { id, title, due_at, items } = assignment;
  const others = classes.filter((each) => each.id !== assignment.class).sort(byName);
  return pageHeader({
    title,
    above: h(
      "a",
      { href: links.homework(assignment.class) },
      nameOf(findClass(classes, assignment.class)),
    ),
    about: facts(
      count(items.length, "item"),
      due_at && `Due ${day(due_at)}`,
      "New work appears here by itself",
    ),
    actions: [
      button("Delete", () => erase(assignment), { style: "quiet" }),
      linkButton("Edit", links.editAssignment(id)),
      others.length > 0 && button("Copy to a class", () => copy(assignment, others)),
      linkButton("Export CSV", url`v1/assignments/${id}/export`, {
        picture: "download",
        download: true,
      }),
    ],
  });
}

function grid(items, learners) {
  const heading = (item, index) =>
    h(
      "th",
      { scope: "col", title: itemName(item) },
      h("span.clamped", h("b", `${index + 1} `), itemName(item)),
    );
  const row = (learner) => {
    const href = links.learner(learner.id);
    return h(
      "tr",
      h(
        "th",
        { scope: "row" },
        h("a", { href, "data-key": href }, nameOf(learner)),
        h("div.hint", STATES[learner.state]),
      ),
      learner.items.map((result, index) => h("td", cell(result, items[index], learner))),
    );
  };
  const people = learners.map((each) => ({ ...each, id: each.learner })).sort(byName);
  return h(
    "table.grid",
    h("thead", h("tr", h("th", { scope: "col" }, "Learner"), items.map(heading))),
    h("tbody", people.map(row)),
  );
}

function itemName({ text, choices, prompt }) {
  const rivals = choices ? `, not ${choices.filter((choice) => choice !== text).join(" or ")}` : "";
  return withoutPronunciations(`${text ?? prompt}${rivals}`).replaceAll("\n", ", ");
}

function cell({ tries, best, latest }, item, learner) {
  if (!tries)
    return h(
      "span.muted",
      h("span", { "aria-hidden": "true" }, "–"),
      h("span.unseen", STATES.not_started),
    );
  const content = [
    best ? resultChip(best, item) : h("span.chip", resultText(latest, item)),
    h("span.hint", tries === 1 ? "1 try" : `${resultText(latest, item)} · ${tries} tries`),
  ];
  const control =
    tries === 1
      ? h("a.button.result", { href: links.recording(latest.assessment) }, content)
      : actionButton(content, () => showTries(item, learner), { style: "result" });
  control.dataset.key = `${learner.id}/${item.id}`;
  return control;
}

function resultChip(attempt, item) {
  const band = bandOf(
    item.kind !== "pair" && attempt.score ? attempt.score : 1 + 0.08 * attempt.mark,
  );
  return h("span.score-chip", { "data-band": band.level }, resultText(attempt, item));
}

function resultText({ state, score, mark }, { kind }) {
  if (mark === null)
    return state === "queued" || state === "running" ? "Being scored" : "Not scored";
  if (kind === "pair") return mark ? "Right" : "Wrong";
  return score === null ? `${mark}/100` : fixed(score, 1);
}

async function showTries(item, learner) {
  const { items } = await get(url`v1/items/${item.id}/tries`, { query: { learner: learner.id } });
  const row = (attempt, index) =>
    h(
      "li",
      h(
        "div",
        h("a", { href: links.recording(attempt.assessment) }, `Try ${index + 1}`),
        h("p.hint", dayAndTime(attempt.recorded_at)),
      ),
      h("span", attempt.mark === null ? resultText(attempt, item) : resultChip(attempt, item)),
    );
  show(
    nameOf(learner),
    h("p.muted", itemName(item)),
    h("ul.recording-list", items.map(row).reverse()),
  );
}

function copy(assignment, classes) {
  ask({
    title: `Copy ${assignment.title}`,
    content: [
      labelled(
        "To the class",
        select(
          classes.map((each) => [each.id, nameOf(each)]),
          null,
          { name: "class" },
        ),
      ),
      field("Due (optional)", { type: "date", name: "due" }),
    ],
    submit: "Copy",
    async action(values, signal) {
      const wanted = { class: values.get("class"), due_at: dueTime(values.get("due")) };
      go(
        links.assignment(
          (await post(url`v1/assignments/${assignment.id}/copy`, wanted, { signal })).id,
        ),
      );
    },
  });
}

function erase(assignment) {
  ask({
    title: `Delete ${assignment.title}?`,
    content: h(
      "p",
      "Learners will no longer see it or your comments on it. Their recordings stay with the class.",
    ),
    submit: "Delete homework",
    style: "danger",
    async action(_, signal) {
      await remove(url`v1/assignments/${assignment.id}`, { signal });
      go(links.homework(assignment.class));
    },
  });
}
