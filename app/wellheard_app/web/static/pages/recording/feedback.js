// The teacher's own say on a recording: comments, verdicts on words, and a rating.

import { get, post, remove, url } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { dayAndTime } from "../../core/format.js";
import { me } from "../../core/session.js";
import { guardUnsaved } from "../../core/unsaved.js";
import { SCALE } from "../../parts/bands.js";
import { ask } from "../../parts/dialogs.js";
import { actionButton, button, form, labelled, submitButton, typed } from "../../parts/forms.js";
import { card, facts } from "../../parts/layout.js";
import { overruled } from "./verdicts.js";

const VERDICT_NOTES = { right: "Marked as right", wrong: "Marked as wrong" };

/** `onVerdicts` gets the report's words, as the teachers' verdicts leave them, after each change. */
export async function createFeedback({ id, report, score }, onVerdicts, signal) {
  const path = url`v1/assessments/${id}/comments`;
  const [given, ratings] = await Promise.all([
    get(path, { signal }),
    get("v1/ratings", { query: { assessment: id, rater: me.rater }, signal }),
  ]);
  let comments = given.items;
  const list = h("ul.item-list.slot");
  const words = () => overruled(report?.words ?? [], comments);

  function update(newest) {
    comments = newest;
    fill(list, comments.map(commentRow));
    onVerdicts(words());
  }

  async function add(comment, options) {
    const saved = await post(path, comment, options);
    update([...comments, saved]);
  }

  function commentRow(comment) {
    async function erase() {
      await remove(`${path}/${comment.id}`);
      update(comments.filter((each) => each !== comment));
    }
    const word = comment.word !== null && h("strong", `“${report.words[comment.word].text}” `);
    return h(
      "li.comment",
      h(
        "div",
        h("p", word, facts(VERDICT_NOTES[comment.verdict], comment.text)),
        h("p.hint", facts(comment.author ?? "Teacher", dayAndTime(comment.created_at))),
      ),
      comment.removable &&
        actionButton("Delete", erase, { style: "quiet", about: comment.text ?? "verdict" }),
    );
  }

  function wordActions(word, position) {
    const verdict =
      word.error === "mispronounced" || word.phones.some((phone) => phone.error)
        ? "right"
        : "wrong";
    const commentOnWord = () =>
      ask({
        title: `Comment on “${word.text}”`,
        content: labelled("Comment", commentBox()),
        submit: "Send",
        action: (values, signal) =>
          add({ word: position, text: typed(values, "text") }, { signal }),
      });
    const isSaid = word.error !== "omitted" && word.error !== "inserted";
    return h(
      "div.actions",
      isSaid && actionButton(`Mark as ${verdict}`, () => add({ word: position, verdict })),
      button("Comment", commentOnWord, { picture: "comment", about: word.text }),
    );
  }

  const box = commentBox();
  guardUnsaved(
    () => box.value.trim() && "Your comment has not been sent. Leave, and lose it?",
    signal,
  );
  async function send(values) {
    await add({ text: typed(values, "text") });
    box.value = "";
  }

  fill(list, comments.map(commentRow));
  const element = card(
    {
      title: "Your feedback",
      about: "On homework, the learner sees your comments and the words that you mark.",
    },
    list,
    form(
      send,
      labelled("Comment on the recording", box),
      h("div.actions", submitButton("Send comment")),
    ),
    score !== null && ratingForm(id, ratings.items[0]?.score),
  );
  return { element, words, wordActions };
}

function commentBox() {
  return h("textarea", { name: "text", rows: 2, required: true, maxlength: 2000 });
}

function ratingForm(assessment, earlier) {
  const saved = h("span.hint", { role: "status" }, earlier && `You gave it ${earlier}.`);
  async function save(values) {
    const score = Number(values.get("score"));
    await post("v1/ratings", { assessment, score });
    saved.textContent = `Saved ${score}. The next retraining will use it.`;
  }
  const radio = (value) =>
    h(
      "label",
      h("input", {
        type: "radio",
        name: "score",
        value,
        required: true,
        checked: value === earlier,
      }),
      value,
    );
  return form(
    save,
    h(
      "fieldset",
      h("legend", "Your own rating, from 1 (hard to understand) to 9 (easy)"),
      h("div.segments.rating", SCALE.map(radio)),
    ),
    h("div.actions", submitButton("Save rating", null), saved),
  );
}
