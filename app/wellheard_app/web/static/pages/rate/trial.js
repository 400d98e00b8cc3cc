// One recording, heard once and whole. The scale opens only when it has ended.

import { getBlob, url } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { SCALE } from "../../parts/bands.js";
import { button, form, submitButton } from "../../parts/forms.js";
import { icon } from "../../parts/icons.js";
import { busyNotice, card, errorNotice } from "../../parts/layout.js";

/** Resolves when the rating is saved, or the recording is skipped. */
export async function runTrial(stage, { sample, title, about, done, save }, signal) {
  const progress = h("progress", { value: done, "aria-label": "Progress through the batch" });
  const show = (...content) => fill(stage, card({ title, about }, progress, content));
  const audio = h("audio");
  const stop = () => audio.pause();
  signal.addEventListener("abort", stop);

  await new Promise((next) => {
    function offerSkip(error) {
      const retry = error.status !== 404 && button("Try again", load, { style: "primary" });
      const skip = button("Skip this recording", next);
      show(errorNotice(error), h("div.actions", retry, skip));
      (retry || skip).focus();
    }

    function load() {
      show(h("div.listening", busyNotice("Loading…")));
      getBlob(url`v1/assessments/${sample.assessment}/audio`, signal).then(begin, offerSkip);
    }

    function begin(blob) {
      URL.revokeObjectURL(audio.src);
      audio.src = URL.createObjectURL(blob);
      const scale = ratingForm(audio, async (score) => {
        // A recording that was deleted meanwhile can never be rated.
        await Promise.resolve(save(score)).then(next, (error) => {
          if (error.code !== "bad_rows") throw error;
          offerSkip({ status: 404, message: "This recording has been deleted." });
        });
      });
      show(listening(audio), scale).querySelector(".record-button").focus();
    }

    audio.addEventListener("error", () => offerSkip(new Error("This recording cannot be played.")));
    load();
  });
  signal.removeEventListener("abort", stop);
  URL.revokeObjectURL(audio.src);
}

function listening(audio) {
  const control = h("button.record-button", { onclick: () => !audio.ended && audio.play() });
  const caption = h("p.record-caption", { role: "status" });

  function show() {
    const [picture, label] = audio.ended
      ? ["check", "Heard. Now give your rating."]
      : audio.paused
        ? ["play", audio.currentTime ? "Carry on listening" : "Play it once"]
        : ["headphones", "Listen to the end…"];
    fill(control, icon(picture));
    fill(caption, label);
    control.ariaLabel = label;
    control.disabled = audio.ended;
  }

  // Unplugging headphones pauses it, and it then goes on from the same place.
  for (const type of ["play", "pause", "ended"]) audio.addEventListener(type, show);
  show();
  return h("div.listening", audio, control, caption);
}

function ratingForm(audio, rate) {
  const radios = SCALE.map((value) =>
    h("input", { type: "radio", name: "score", value, required: true }),
  );
  const submit = submitButton("Next");
  const scale = h(
    "fieldset",
    { disabled: true, tabindex: -1 },
    h("legend", "How easy was it to understand?"),
    h(
      "div.segments.rating",
      radios.map((radio) => h("label", radio, radio.value)),
    ),
    h("div.spaced.hint", h("span", "1 = hard to understand"), h("span", "9 = easy to understand")),
  );
  const element = form(
    (values) => rate(Number(values.get("score"))),
    scale,
    h(
      "div.actions.end",
      h("p.hint.for-keyboard", "Press a number from 1 to 9, then Enter."),
      submit,
    ),
  );
  submit.disabled = true;

  audio.addEventListener("ended", () => {
    scale.disabled = submit.disabled = false;
    scale.focus();
  });
  element.addEventListener("keydown", (event) => {
    const radio = radios.find(({ value }) => value === event.key);
    radio?.click();
    radio?.focus();
  });
  return element;
}
