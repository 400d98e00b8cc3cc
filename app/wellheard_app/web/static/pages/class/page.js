// A class at a glance: who needs help, and with what. It updates by itself.

import { get, poll, url, watch } from "../../core/api.js";
import { fill, h, refill } from "../../core/dom.js";
import { byName, count, nameOf } from "../../core/format.js";
import { links } from "../../core/navigation.js";
import { isAdmin } from "../../core/session.js";
import { bandGuide, calibration } from "../../parts/bands.js";
import { addLearner, createClass, importRoster } from "../../parts/class-dialogs.js";
import { button, linkButton } from "../../parts/forms.js";
import { card, emptyState, notice, pageHeader } from "../../parts/layout.js";
import { classRecordingsCard } from "./recordings.js";
import { learnerTable } from "./learner-table.js";
import { overview } from "./overview.js";
import { groupsCard, sharedProblemsCard } from "./problems.js";

export async function classPage(id, signal) {
  const classes = (await get("v1/classes", { signal })).items.sort(byName);
  if (id) return oneClass(id, signal);
  return classes.length === 1 ? oneClass(classes[0].id, signal, true) : classList(classes);
}

function classList(classes) {
  const create = button("New class", createClass, { style: "primary", picture: "plus" });
  if (!classes.length)
    return [pageHeader({ title: "Classes", actions: findLearner() }), noClasses(create)];
  const tile = (each) =>
    h(
      "li",
      h(
        "a.card",
        { href: links.class(each.id) },
        h("h2", nameOf(each)),
        h("p.muted", count(each.learners, "learner")),
      ),
    );
  return [
    pageHeader({ title: "Classes", actions: [findLearner(), create] }),
    h("ul.tiles", classes.map(tile)),
  ];
}

function findLearner() {
  return linkButton("Find a learner", links.learners, { style: "quiet" });
}

function noClasses(create) {
  const text = isAdmin()
    ? "Make a class and add its learners, to follow their scores and see which sounds they find hard."
    : "Make a class of your own, or ask your admin to give you one that exists already.";
  return h(
    "div.card",
    emptyState({ picture: "people", title: "No classes yet", text, actions: create }),
  );
}

async function oneClass(id, signal, isOnlyClass) {
  const [header, trouble, top, problems] = [h("div"), h("div.slot"), h("div.slot"), h("div.stack")];
  const learners = learnerTable();
  const [model, body] = [h("div"), h("div.with-aside")];
  const recordings = classRecordingsCard(id, signal);
  const about = "Averages and trends are over each learner’s last ten scores.";
  const learnersCard = card({ title: "Learners", about }, learners.element, model, bandGuide());

  async function onChange(summary) {
    const sounds = await poll(url`v1/classes/${id}/sounds`, { signal });
    if (!header.hasChildNodes()) fill(header, classHeader(summary, isOnlyClass));
    const names = new Map(summary.learners.map((learner) => [learner.id, nameOf(learner)]));
    recordings.setNames(names);
    if (!summary.learners.length) {
      fill(body);
      return fill(top, noLearners(summary));
    }
    refill(top, overview(summary.learners));
    learners.update(summary.learners);
    fill(model, calibration(summary.model));
    refill(problems, sharedProblemsCard(sounds, names), groupsCard(sounds, names));
    if (!body.hasChildNodes()) fill(body, learnersCard, problems);
  }

  function onTrouble(error) {
    if (!error) fill(trouble);
    else if (!trouble.hasChildNodes())
      fill(trouble, notice("trouble", `Not up to date. ${error.message}`));
  }

  await watch(url`v1/classes/${id}/summary`, { signal, onChange, onTrouble });
  await recordings.watch(onTrouble);
  return [header, trouble, top, body, recordings.element];
}

function classHeader(summary, isOnlyClass) {
  return pageHeader({
    title: nameOf(summary),
    above: !isOnlyClass && h("a", { href: links.classes }, "All classes"),
    about: "New recordings appear here by themselves.",
    actions: [
      isOnlyClass && findLearner(),
      isOnlyClass && button("New class", createClass, { style: "quiet" }),
      linkButton("Homework", links.homework(summary.id), { picture: "book" }),
      button("Add a learner", () => addLearner(summary), { picture: "plus" }),
      button("Import roster", () => importRoster(summary), { picture: "upload" }),
      linkButton("Export CSV", url`v1/classes/${summary.id}/export`, {
        picture: "download",
        download: true,
      }),
    ],
  });
}

function noLearners(summary) {
  return h(
    "div.card",
    emptyState({
      picture: "people",
      title: "Nobody is in this class yet",
      text: "Import a roster, or add learners one by one.",
      actions: button("Import a roster", () => importRoster(summary), { style: "primary" }),
    }),
  );
}
