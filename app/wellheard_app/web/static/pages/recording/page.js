// One recording's report.

import { get, remove, url } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { dayAndTime, fixed, nameOf } from "../../core/format.js";
import { go, links, refresh } from "../../core/navigation.js";
import { ask } from "../../parts/dialogs.js";
import { button, linkButton } from "../../parts/forms.js";
import { card, errorNotice, facts, notice, pageHeader } from "../../parts/layout.js";
import { isFinished, waitForReport, whyNotScored } from "../../parts/waiting.js";
import { adviceCard } from "./advice.js";
import { choiceCard } from "./choice.js";
import { createFeedback } from "./feedback.js";
import { measuresCard } from "./measures.js";
import { createPlayer } from "./player.js";
import { scoreCard } from "./score.js";
import { timeline } from "./timeline.js";
import { wordExplorer } from "./words.js";

const WORDS_GUESSED =
  "Some of these may not be the words that were meant, so their marks do not count towards weak sounds.";

export async function recordingPage(id, signal) {
  const assessment = await get(url`v1/assessments/${id}`, { signal });
  const learner = assessment.learner && (await findLearner(assessment.learner, signal));
  return [header(assessment, learner), await body(assessment, signal)];
}

/** A teacher still sees a class's recording after its learner has left, but not the learner. */
function findLearner(id, signal) {
  return get(url`v1/learners/${id}`, { signal }).catch(() => null);
}

function header(assessment, learner) {
  const { recorded_at, duration_s, exercise } = assessment;
  const speaker = learner ? nameOf(learner) : assessment.learner;
  return pageHeader({
    title: speaker ? `Recording by ${speaker}` : "Recording",
    above: learner && h("a", { href: links.learner(learner.id) }, `${speaker}’s progress`),
    about: facts(
      dayAndTime(recorded_at),
      `${fixed(duration_s, 1)} seconds`,
      kindOfSpeech(assessment),
      exercise,
    ),
    actions: [
      button("Delete", () => erase(assessment, learner), { style: "quiet" }),
      linkButton("Record again", links.recordAgain(assessment.id), { picture: "microphone" }),
    ],
  });
}

function kindOfSpeech({ text, choices, prompt }) {
  if (choices) return "A choice of words";
  if (prompt) return `Speaking about “${prompt}”`;
  return text ? "Read aloud" : "Free speech";
}

async function body(assessment, signal) {
  if (!isFinished(assessment)) {
    const status = h("div");
    waitForReport(assessment, status, signal).then(refresh, (error) =>
      fill(status, errorNotice(error)),
    );
    return status;
  }
  const player = createPlayer(assessment, signal);
  const { report, text } = assessment;
  const refusal = whyNotScored(assessment);
  let words = null;
  const feedback = await createFeedback(assessment, (marked) => words?.mark(marked), signal);
  if (refusal) {
    const about = text && `The text was: “${text}”`;
    return [
      card({ title: "Not scored", about }, notice("trouble", refusal), player.controls),
      feedback.element,
    ];
  }

  words = wordExplorer(feedback.words(), report.transcript, player, feedback.wordActions);
  const about =
    text || report.choice
      ? "Choose a word to hear it and see its sounds."
      : "These are the words that Wellheard heard. Choose one to hear it and see its sounds.";
  return [
    h(
      "div.halves",
      report.choice ? choiceCard(report.choice) : scoreCard(report),
      adviceCard(report, words.open),
    ),
    card(
      { title: "Word by word", about, actions: words.key },
      report.words_guessed && notice("info", WORDS_GUESSED),
      words.element,
      player.controls,
      timeline(report, player),
      report.listener && h("p.hint", `A speech recogniser heard: “${report.listener.transcript}”`),
    ),
    feedback.element,
    report.comprehensibility && measuresCard(report.comprehensibility),
  ];
}

function erase(assessment, learner) {
  ask({
    title: "Delete this recording?",
    content: h("p", "Its audio, report and ratings are deleted. This cannot be undone."),
    submit: "Delete for good",
    style: "danger",
    async action(_, signal) {
      await remove(url`v1/assessments/${assessment.id}`, { signal });
      go(learner ? links.learner(learner.id) : links.record());
    },
  });
}
