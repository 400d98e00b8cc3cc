// The rating procedure of Saito et al. (2022): an explanation, practice, then one hearing each.

import { get, post } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { byName, count, nameOf, sum } from "../../core/format.js";
import { links, refresh } from "../../core/navigation.js";
import { isAdmin } from "../../core/session.js";
import { button, form, labelled, linkButton, select, submitButton } from "../../parts/forms.js";
import { card, emptyState, pageHeader } from "../../parts/layout.js";
import { runTrial } from "./trial.js";

const SECONDS_TO_DECIDE = 5;

export async function ratePage(_, signal) {
  const [classes, batch] = await Promise.all([
    get("v1/classes", { signal }),
    get("v1/ratings/batch", { signal }),
  ]);
  const stage = h("div.stack");

  async function start(values) {
    const query = { class: values.get("class") };
    const chosen = query.class ? await get("v1/ratings/batch", { query, signal }) : batch;
    if (!chosen.recordings.length)
      throw new Error("That class has no recording left for you to rate.");
    runSession(stage, { ...chosen, step: 0, saved: 0 }, signal);
  }

  const unfinished = history.state?.batch;
  if (unfinished?.rater === batch.rater) {
    fill(
      stage,
      resumption(unfinished, () => runSession(stage, unfinished, signal)),
    );
  } else {
    fill(
      stage,
      batch.recordings.length ? briefing(batch, classes.items, start) : nothingToRate(batch),
    );
  }
  const actions = linkButton("See ratings", links.ratings, { style: "quiet" });
  const about = "Your ratings teach Wellheard to score the way your school does.";
  return h("div.stack.narrow", pageHeader({ title: "Rate", about, actions }), stage);
}

function briefing({ practice, recordings, rated }, classes, start) {
  const seconds = sum(
    [...practice, ...recordings].map((each) => each.duration_s + SECONDS_TO_DECIDE),
  );
  const choices = [
    ["", "All classes"],
    ...classes.sort(byName).map((each) => [each.id, nameOf(each)]),
  ];
  const warmUp = practice.length ? `, after ${count(practice.length, "practice sample")}` : "";
  return card(
    { title: "How much effort does it take to understand?" },
    h(
      "p",
      "That is the only question. ",
      h("strong", "It is not about accent."),
      " Someone with a strong accent whom you follow with ease deserves a high rating. If you have to concentrate, or cannot make the message out, give a low one.",
    ),
    h(
      "ul.bullets",
      h("li", "You hear each recording once, from start to end. Use headphones if you can."),
      h(
        "li",
        "Then you rate it from 1 (hard to understand) to 9 (easy). Trust your first impression, and use the whole scale.",
      ),
      h(
        "li",
        "The learner’s name, the text and Wellheard’s score are hidden, so that they cannot sway you.",
      ),
      h("li", "Each rating is saved as you go, so you can stop at any time."),
    ),
    h(
      "p.prompt",
      `${count(recordings.length, "recording")}${warmUp}: about ${count(Math.ceil(seconds / 60), "minute")}. `,
      rated > 0 && `You have rated ${rated} so far.`,
    ),
    form(
      start,
      h(
        "div.field-row",
        classes.length > 1 && labelled("Recordings from", select(choices, "", { name: "class" })),
        submitButton("Begin"),
      ),
    ),
  );
}

function nothingToRate({ rated }) {
  return h(
    "div.card",
    emptyState({
      picture: "headphones",
      title: rated ? "You have rated everything" : "Nothing to rate yet",
      text: "Recordings appear here once they have a score. Wellheard picks those that it can learn most from.",
      actions: linkButton("Make a recording", links.record(), { picture: "microphone" }),
    }),
  );
}

function resumption({ recordings, saved }, carryOn) {
  function startAgain() {
    history.replaceState(null, "");
    refresh();
  }
  return h(
    "div.card",
    emptyState({
      picture: "headphones",
      title: "You are part of the way through a batch",
      text: `You have rated ${saved} of its ${count(recordings.length, "recording")}.`,
      actions: [
        button("Start a new batch", startAgain),
        button("Carry on", carryOn, { style: "primary" }),
      ],
    }),
  );
}

/** `step` counts the trials that are over. The tab's history keeps it through a reload. */
async function runSession(stage, batch, signal) {
  const { practice, recordings } = batch;
  const keep = (state) => signal.aborted || history.replaceState(state, "");
  for (; batch.step < practice.length; batch.step++) {
    keep({ batch });
    const index = batch.step;
    const title = `Practice ${index + 1} of ${practice.length}`;
    const about = "To get a feel for the range. This rating is not saved.";
    await runTrial(
      stage,
      { sample: practice[index], title, about, done: index / practice.length, save() {} },
      signal,
    );
  }
  keep({ batch });
  if (practice.length && batch.step === practice.length) await intermission(stage);

  for (; batch.step < practice.length + recordings.length; batch.step++) {
    keep({ batch });
    const index = batch.step - practice.length;
    const sample = recordings[index];
    const title = `Recording ${index + 1} of ${recordings.length}`;
    async function save(score) {
      await post("v1/ratings", { assessment: sample.assessment, score });
      batch.saved += 1;
    }
    await runTrial(stage, { sample, title, done: index / recordings.length, save }, signal);
  }
  keep(null);
  showAndFocus(stage, thanks(batch.saved));
}

function intermission(stage) {
  return new Promise((resolve) => {
    const text = "From here on, your ratings are saved.";
    const actions = button("Start rating", resolve, { style: "primary" });
    showAndFocus(
      stage,
      emptyState({ picture: "headphones", title: "That was the practice", text, actions }),
    );
  });
}

function thanks(saved) {
  return emptyState({
    picture: "check",
    title: `Thank you: ${count(saved, "rating")} saved`,
    text: `Scores change only when ${isAdmin() ? "you retrain" : "your admin retrains"} the model.`,
    actions: [
      button("Rate more", refresh),
      isAdmin() && linkButton("Go to retraining", links.admin("models"), { style: "primary" }),
    ],
  });
}

function showAndFocus(stage, message) {
  fill(stage, h("div.card", { role: "status" }, message));
  stage.querySelector(".button").focus();
}
