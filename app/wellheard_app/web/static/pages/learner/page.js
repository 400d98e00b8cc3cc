// One learner: their progress, the sounds that they confuse, and their recordings.

import { get, patch, remove, url } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { nameOf } from "../../core/format.js";
import { go, links } from "../../core/navigation.js";
import { isAdmin } from "../../core/session.js";
import { learnerDetails, learnerFields } from "../../parts/class-dialogs.js";
import { ask, askToChange } from "../../parts/dialogs.js";
import { button, linkButton } from "../../parts/forms.js";
import { card, emptyState, facts, pageHeader } from "../../parts/layout.js";
import { recordingList } from "../../parts/recording-list.js";
import { weakSoundList } from "../../parts/sounds.js";
import { NONE_COUNTED, heatMapCard } from "./heat-map.js";
import { MOST_POINTS, progressCard } from "./progress.js";

const RECORDINGS_A_PAGE = 8;

export async function learnerPage(id, signal) {
  const [learner, allClasses, progress, sounds, recordings] = await Promise.all([
    get(url`v1/learners/${id}`, { signal }),
    get("v1/classes", { signal }),
    get(url`v1/learners/${id}/progress`, { query: { limit: MOST_POINTS }, signal }),
    get(url`v1/learners/${id}/sounds`, { signal }),
    recordingList({ learner: id, limit: RECORDINGS_A_PAGE }, signal),
  ]);
  const classes = allClasses.items.filter((each) => learner.classes.includes(each.id));
  const about = "Each keeps the score that it was given at the time.";
  const work =
    recordings &&
    h(
      "div.with-aside",
      progressCard(progress, signal),
      weakestCard(sounds, learner),
      heatMapCard(sounds),
      card({ title: "Recordings", about }, recordings),
    );
  return [header(learner, classes), work ?? noRecordings(learner), housekeeping(learner, classes)];
}

function header(learner, classes) {
  return pageHeader({
    title: nameOf(learner),
    above: facts(...classes.map((each) => h("a", { href: links.class(each.id) }, nameOf(each)))),
    about: facts(
      learner.first_language && `First language: ${learner.first_language}`,
      `Id: ${learner.id}`,
    ),
    actions: [
      button("Edit details", () => edit(learner)),
      linkButton("New recording", links.record(learner.id), {
        style: "primary",
        picture: "microphone",
      }),
    ],
  });
}

function weakestCard(sounds, learner) {
  const { weakest } = sounds;
  const homework = links.newAssignment({
    class: learner.classes[0],
    learner: learner.id,
    practice: "learner",
  });
  const nothing = sounds.recordings
    ? "No sound stands out so far. More recordings give a surer picture."
    : NONE_COUNTED;
  return card(
    { title: "Sounds to work on", about: "From all their recordings, the weakest first." },
    weakest.length ? weakSoundList(weakest) : h("p.muted", nothing),
    weakest.length > 0 &&
      learner.classes.length > 0 &&
      linkButton("Set homework on these", homework, { picture: "book" }),
  );
}

function noRecordings(learner) {
  return h(
    "div.card",
    emptyState({
      picture: "microphone",
      title: "No recordings yet",
      text: `Record ${nameOf(learner)} reading a few sentences, and their progress and weakest sounds will appear here.`,
    }),
  );
}

function housekeeping(learner, classes) {
  const quiet = { style: "quiet" };
  return h(
    "div.actions",
    linkButton("Download all their data", url`v1/learners/${learner.id}/export`, {
      ...quiet,
      picture: "download",
      download: true,
    }),
    classes.map((each) =>
      button(`Remove from ${nameOf(each)}`, () => withdraw(learner, each), quiet),
    ),
    isAdmin() && button("Delete learner", () => erase(learner), quiet),
  );
}

function edit(learner) {
  askToChange({
    title: "Edit details",
    content: learnerFields(learner),
    submit: "Save",
    action: (values, signal) => {
      const details = Object.entries(learnerDetails(values));
      const changed = details.filter(([name, value]) => value !== learner[name]);
      return patch(url`v1/learners/${learner.id}`, Object.fromEntries(changed), { signal });
    },
  });
}

function withdraw(learner, schoolClass) {
  ask({
    title: `Remove ${nameOf(learner)} from ${nameOf(schoolClass)}?`,
    content: h("p", "They leave the roster. Their recordings are kept."),
    submit: "Remove",
    style: "danger",
    async action(_, signal) {
      await remove(url`v1/classes/${schoolClass.id}/learners/${learner.id}`, { signal });
      go(links.class(schoolClass.id));
    },
  });
}

function erase(learner) {
  ask({
    title: `Delete ${nameOf(learner)}?`,
    content: h(
      "p",
      "All their recordings, reports and ratings are deleted too. This cannot be undone.",
    ),
    submit: "Delete for good",
    style: "danger",
    async action(_, signal) {
      await remove(url`v1/learners/${learner.id}`, { signal });
      go(links.classes);
    },
  });
}
