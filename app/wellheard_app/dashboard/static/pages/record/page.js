// Speak or drop a file, and get the report.

import { post } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { go, links } from "../../core/navigation.js";
import { form, submitButton } from "../../parts/forms.js";
import { busyNotice, card, errorNotice, notice, pageHeader } from "../../parts/layout.js";
import { recordingList } from "../../parts/recording-list.js";
import { waitForReport, whyNotScored } from "../../parts/waiting.js";
import { createRecorder } from "./recorder.js";
import { createScript } from "./script.js";
import { speakerFields } from "./speaker.js";

const LATEST_SHOWN = 5;

export async function recordPage(learnerId, signal) {
  const [speaker, latest] = await Promise.all([
    speakerFields(learnerId, signal),
    recordingList({ limit: LATEST_SHOWN }, signal),
  ]);
  const script = createScript();
  const status = h("div.slot");
  const submit = submitButton("Get the report");
  const buttons = h("div.actions.centred", { hidden: true }, submit);
  const recorder = createRecorder(signal, (take) => {
    fill(status);
    buttons.hidden = !take;
    if (take instanceof File) script.dropSuggestion();
    if (take) submit.focus();
  });

  async function score(values) {
    if (!recorder.take) return;
    fill(status, busyNotice("Sending the recording…"));
    try {
      const assessment = await waitForReport(await upload(recorder.take, values), status, signal);
      const refusal = whyNotScored(assessment);
      if (refusal) fill(status, notice("trouble", refusal));
      else if (!signal.aborted) go(links.recording(assessment.id));
    } catch (error) {
      fill(status, errorNotice(error));
    }
  }

  return h(
    "div.stack.narrow",
    pageHeader({
      title: "Record",
      about: "Say a sentence or two in English, and see how easy it is to understand.",
    }),
    h("div.card", form(score, speaker, script.element, recorder.element, status, buttons)),
    latest && card({ title: "Latest recordings" }, latest),
  );
}

/** It takes no signal, so that the recording is kept even if the user leaves the page. */
function upload(take, values) {
  const body = new FormData();
  for (const [name, value] of values) {
    if (name !== "mode" && value.trim()) body.append(name, value);
  }
  body.append("audio", take);
  return post("v1/assessments", null, { body });
}
