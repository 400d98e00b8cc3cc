// What is due, what the teacher said, and how the learner is getting on.

import { fill, h } from "../core/dom.js";
import { count, day, fixed, mean } from "../core/format.js";
import { url } from "../core/http.js";
import { withoutPronunciations } from "../core/punctuation.js";
import { SCORE_AXIS, chart, dot, stretched, through } from "../parts/chart.js";
import { button } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { brand, card, emptyState, facts } from "../parts/layout.js";
import { get } from "./api.js";
import { outbox } from "./outbox.js";
import { commentBubble, stars, waitingNotice } from "./pieces.js";

const COMMENTS_SHOWN = 3;
const WAIT_S = 15;
const RECORDINGS_CHARTED = 30;

export function homeView({ name, items }, { learner, open, refresh, signal }) {
  const dueFirst = (first, second) => (first.due_at ?? "9").localeCompare(second.due_at ?? "9");
  const toDo = items.filter((each) => each.state !== "done").sort(dueFirst);
  const done = items.filter((each) => each.state === "done");
  const progress = h("div.slot");
  showProgress(progress, learner, signal);
  const whenScored = ({ detail }) =>
    get(url`v1/assessments/${detail.assessment.id}`, { query: { wait: WAIT_S }, signal }).then(
      refresh,
      () => {},
    );
  outbox.addEventListener("sent", whenScored, { signal });
  document.addEventListener("visibilitychange", () => document.hidden || refresh(), { signal });
  return [
    brand(),
    h("h1", { tabindex: -1 }, name ? `Hello, ${name}!` : "Hello!"),
    waitingNotice(null, signal),
    toDo.length ? toDo.map((each) => assignmentCard(each, open)) : nothingToDo(done.length),
    commentsCard(items, open),
    progress,
    done.length > 0 &&
      card(
        { title: "Finished" },
        h(
          "ul.stack",
          done.map((each) => finishedRow(each, open)),
        ),
      ),
  ];
}

function nothingToDo(finished) {
  const message = finished
    ? { picture: "star", title: "All done. Great work!", text: "You can practise again below." }
    : { picture: "book", title: "No homework now", text: "Keep this link. Come back later." };
  return h("div.card", emptyState(message));
}

function assignmentCard({ title, instructions, due_at, state, items }, open) {
  const left = items.filter((item) => item.result.state !== "done");
  const finished = items.length - left.length;
  return card(
    { title, about: facts(due_at && dueLabel(due_at), `${finished} of ${items.length} done`) },
    instructions && h("p", instructions),
    h("progress", { value: finished, max: items.length, "aria-hidden": "true" }),
    button(state === "not_started" ? "Start" : "Continue", () => open(left[0].id), {
      style: "primary",
      about: title,
    }),
  );
}

function dueLabel(time) {
  const midnight = (date) => new Date(date).setHours(0, 0, 0, 0);
  const days = Math.round((midnight(time) - midnight(Date.now())) / 86_400_000);
  if (days < 0) return `It was for ${day(time)}. You can still do it`;
  return `For ${["today", "tomorrow"][days] ?? day(time)}`;
}

function finishedRow({ title, items }, open) {
  return h(
    "li.spaced",
    button(title, () => open(items[0].id), { style: "link" }),
    stars(mean(items.map((item) => item.result.best.mark))),
  );
}

function commentsCard(assignments, open) {
  const comments = assignments
    .flatMap((assignment) => assignment.items)
    .flatMap((item) =>
      item.comments.filter((comment) => comment.text).map((comment) => ({ comment, item })),
    )
    .sort((first, second) => second.comment.created_at.localeCompare(first.comment.created_at));
  const row = ({ comment, item }) =>
    h(
      "li",
      commentBubble(comment),
      button(
        [h("span", withoutPronunciations(item.text ?? item.prompt)), icon("next")],
        () => open(item.id),
        { style: "quiet.one-line" },
      ),
    );
  return (
    comments.length > 0 &&
    card({ title: "From your teacher" }, h("ul.stack", comments.slice(0, COMMENTS_SHOWN).map(row)))
  );
}

async function showProgress(slot, learner, signal) {
  const query = { limit: RECORDINGS_CHARTED };
  const answer = await get(url`v1/learners/${learner}/progress`, { query, signal }).catch(
    () => null,
  );
  const scores = answer?.points.map((point) => point.score) ?? [];
  if (scores.length < 2) return;
  const description = `First ${fixed(scores[0], 1)}. Now ${fixed(scores.at(-1), 1)} of 9.`;
  const x = { min: -0.3, max: scores.length - 0.7, ticks: [] };
  const draw = (across, down) => {
    const places = scores.map((score, index) => [across(index), down(score)]);
    return [stretched("line", through(places)), places.map((place) => dot(place))];
  };
  const about = `Your last ${count(scores.length, "recording")}`;
  fill(
    slot,
    card(
      { title: "Your progress", about },
      h("p", description),
      chart({ x, y: SCORE_AXIS, description }, draw),
    ),
  );
}
