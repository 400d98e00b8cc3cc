// One item: hear it, say it, see how it went, and try again.

import { fill, h } from "../core/dom.js";
import { isPassing, url } from "../core/http.js";
import { spacedWords, withoutPronunciations } from "../core/punctuation.js";
import { say } from "../core/sound.js";
import { button } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { busyNotice, card, notice } from "../parts/layout.js";
import { easyMessage, get, post } from "./api.js";
import { addTake, outbox } from "./outbox.js";
import { commentBubble, soundButton, waitingNotice } from "./pieces.js";
import { createRecorder } from "./recorder.js";
import { resultView } from "./result.js";

const TASKS = {
  read: "Read this",
  words: "Say these words",
  pair: "Say this word",
  prompt: "Talk about this",
};
const SLOW = 0.7;
const WAIT_S = 15;
const RETRY_MS = 3000;

// Kept from one item to the next.
let speed = 1;

export function taskView(assignment, item, { learner, open, signal }) {
  const voice = (text, playing) => say({ text, speed, accent: assignment.accent }, post, playing);
  const script = h("div.stack", plainWords(item, voice));
  const [status, outcome, tip, comments] = Array.from({ length: 4 }, () => h("div.slot"));
  outcome.role = "status";
  const recorder = createRecorder(sendTake, signal);
  const steps = stepButtons(assignment, item, open);
  const following = assignment.items[assignment.items.indexOf(item) + 1];
  const next = button([following ? "Next" : "Finish", icon("next")], () => open(following?.id));
  let newest = null;

  function sendTake(blob) {
    fill(status);
    addTake(learner, item.id, blob);
  }

  async function showResult(assessmentId) {
    newest = assessmentId;
    const assessment = await finished(assessmentId, signal);
    const { items } = await persistently(
      () => get(url`v1/items/${item.id}/tries`, { signal }),
      signal,
    );
    const tries = items.slice(0, items.findIndex((each) => each.assessment === assessmentId) + 1);
    const before = tries.slice(0, -1).findLast((each) => each.mark !== null);
    const earlier = before && (await finished(before.assessment, signal));
    if (newest !== assessmentId) return;
    const mark = tries.at(-1)?.mark ?? null;
    const view = resultView({ item, assessment, earlier, mark, voice });
    fill(status);
    fill(script, view.words ?? plainWords(item, voice));
    fill(outcome, view.summary);
    fill(tip, view.tip);
    recorder.markTried();
    if (mark === null) return;
    next.classList.add("primary");
    steps.querySelector("[aria-current]").classList.add("done");
  }

  function showTrouble(error) {
    if (!signal.aborted) fill(status, notice("trouble", easyMessage(error)));
  }

  function onSent({ detail }) {
    if (detail.take.item !== item.id) return;
    fill(status, busyNotice("Listening to you…"));
    showResult(detail.assessment.id).catch(showTrouble);
  }

  outbox.addEventListener("sent", onSent, { signal });
  outbox.addEventListener(
    "refused",
    ({ detail }) => detail.take.item === item.id && showTrouble(detail.error),
    { signal },
  );
  if (item.result.latest) showResult(item.result.latest.assessment).catch(showTrouble);
  if (item.comments.length) showComments(comments, item, signal);

  const listen = soundButton("Listen", () => voice(item.text ?? item.prompt), {
    picture: "speaker",
  });
  return [
    h(
      "div.spaced",
      button([icon("back"), "My homework"], () => open(), { style: "quiet" }),
      h("span.hint.one-line", assignment.title),
    ),
    steps,
    h(
      "div.card.task",
      h("h1", { tabindex: -1 }, TASKS[item.kind]),
      script,
      item.choices && rivals(item, voice),
      h(
        "div.actions.centred",
        listen,
        slowSwitch(() => listen.click()),
      ),
      outcome,
      waitingNotice(item.id, signal),
      status,
      recorder.element,
    ),
    tip,
    comments,
    next,
  ];
}

/** Slows down every word and sentence, until it is pressed again. */
function slowSwitch(replay) {
  const control = button("Slow", () => {
    speed = speed === SLOW ? 1 : SLOW;
    control.ariaPressed = speed === SLOW;
    replay();
  });
  control.ariaPressed = speed === SLOW;
  return control;
}

function stepButtons({ items }, current, open) {
  const step = (item, index) => {
    const isDone = item.result.state === "done";
    return h(
      isDone ? "button.step.done" : "button.step",
      {
        "aria-current": item === current && "step",
        "aria-label": `Number ${index + 1}${isDone ? ", done" : ""}`,
        onclick: () => open(item.id),
      },
      index + 1,
    );
  };
  return h("nav.steps", { "aria-label": "Steps", hidden: items.length === 1 }, items.map(step));
}

function plainWords({ kind, text, prompt }, voice) {
  const word = (written) =>
    /[\p{L}\p{N}]/u.test(written)
      ? soundButton(withoutPronunciations(written), () => voice(written), { style: "word" })
      : h("span", written);
  return [
    h("div.words", { "data-kind": kind }, spacedWords(text ?? prompt).map(word)),
    kind !== "pair" && h("p.hint", "Press a word to hear it."),
  ];
}

function rivals({ text, choices }, voice) {
  const rival = (choice) =>
    soundButton(withoutPronunciations(choice), () => voice(choice), {
      style: "small",
      picture: "speaker",
    });
  return h(
    "div.actions.centred",
    h("span.muted", "Not"),
    choices.filter((choice) => choice !== text).map(rival),
  );
}

async function showComments(slot, { comments }, signal) {
  async function bubble(comment) {
    if (comment.word === null) return commentBubble(comment);
    const assessment = await get(url`v1/assessments/${comment.assessment}`, { signal }).catch(
      () => null,
    );
    return commentBubble(comment, assessment?.report.words[comment.word].text);
  }
  fill(slot, card({ title: "From your teacher" }, await Promise.all(comments.map(bubble))));
}

async function finished(id, signal) {
  for (;;) {
    const look = () => get(url`v1/assessments/${id}`, { query: { wait: WAIT_S }, signal });
    const assessment = await persistently(look, signal);
    if (assessment.finished_at) return assessment;
  }
}

async function persistently(attempt, signal) {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (signal.aborted || !isPassing(error)) throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}
