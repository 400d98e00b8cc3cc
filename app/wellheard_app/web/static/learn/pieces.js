// Small things that the learner's views share.

import { fill, h } from "../core/dom.js";
import { day } from "../core/format.js";
import { actionButton } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { busyNotice, facts, notice } from "../parts/layout.js";
import { easyMessage } from "./api.js";
import { outbox, waitingTakes } from "./outbox.js";

// The marks out of 100 that earn a second and a third star. Trying earns the first.
const STAR_MARKS = [0, 60, 85];

export function starCount(mark) {
  return STAR_MARKS.filter((least) => mark >= least).length;
}

export function stars(mark) {
  const star = (least) => h(mark >= least ? "span.earned" : "span", icon("star"));
  return h(
    "span.stars",
    { role: "img", "aria-label": `${starCount(mark)} of 3 stars` },
    STAR_MARKS.map(star),
  );
}

export function commentBubble({ text, verdict, author, created_at }, word) {
  const ruling = { right: "You said this well.", wrong: "Practise this word." }[verdict];
  return h(
    "div.bubble",
    h("p", word && h("strong", `${word}: `), [ruling, text].filter(Boolean).join(" ")),
    h("p.hint", facts(author ?? "Your teacher", day(created_at))),
  );
}

/** A button that plays something, and says in easy English if it cannot. */
export function soundButton(label, action, options) {
  const easily = (error) =>
    Promise.reject(error.name === "AbortError" ? error : new Error(easyMessage(error)));
  return actionButton(label, () => action().catch(easily), options);
}

/** Follows the takes that wait to be sent, for one item or for all. */
export function waitingNotice(item, signal) {
  const slot = h("div.slot");
  function update() {
    const { count, isStuck } = waitingTakes(item);
    const text = isStuck
      ? "No internet. Your recording is safe. We will send it later."
      : "Sending…";
    if (!count) fill(slot);
    else if (slot.textContent !== text)
      fill(slot, isStuck ? notice("info", text) : busyNotice(text));
  }
  outbox.addEventListener("change", update, { signal });
  update();
  return slot;
}
