// Speak or drop a file, and get the report.

import { get, post, remove, url } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { newIdempotencyKey } from "../../core/http.js";
import { go, links } from "../../core/navigation.js";
import { guardUnsaved } from "../../core/unsaved.js";
import { form, submitButton } from "../../parts/forms.js";
import { busyNotice, card, errorNotice, notice, pageHeader } from "../../parts/layout.js";
import { recordingList } from "../../parts/recording-list.js";
import { waitForReport, whyNotScored } from "../../parts/waiting.js";
import { createRecorder } from "./recorder.js";
import { createScript } from "./script.js";
import { speakerFields } from "./speaker.js";

const LATEST_SHOWN = 5;
const UNSENT = "Your recording has not been sent. Leave this page, and lose it?";

export async function recordPage(learnerId, signal, parameters) {
  const again = parameters.get("again");
  const earlier = again && (await get(url`v1/assessments/${again}`, { signal }));
  const [speaker, latest] = await Promise.all([
    speakerFields(learnerId, earlier, signal),
    recordingList({ limit: LATEST_SHOWN }, signal),
  ]);
  const script = createScript(earlier);
  const status = h("div.slot");
  const submit = submitButton("Get the report");
  const buttons = h("div.actions.centred", { hidden: true }, submit);
  const recorder = createRecorder(signal, (take) => {
    fill(status);
    buttons.hidden = !take;
    if (take) submit.focus();
  });
  let sent = null;
  const isUnsent = () => recorder.isRecording() || (recorder.take && recorder.take !== sent);
  guardUnsaved(() => isUnsent() && UNSENT, signal);

  async function assess(take, values) {
    fill(status, busyNotice("Sending the recording…"));
    const queued = await upload(take, values);
    sent = take;
    return waitForReport(queued, status, signal);
  }

  async function score(values) {
    const { take } = recorder;
    if (!take) return;
    const mayBeFreeSpeech = take instanceof File && script.isSuggestion();
    try {
      let assessment = await assess(take, values);
      // A file made elsewhere is often no reading of the sentence that the page suggested.
      if (mayBeFreeSpeech && assessment.unscorable === "off_script") {
        await remove(url`v1/assessments/${assessment.id}`);
        values.delete("text");
        assessment = await assess(take, values);
      }
      showOutcome(assessment);
    } catch (error) {
      fill(status, errorNotice(error));
    }
  }

  function showOutcome(assessment) {
    const [refusal, href] = [whyNotScored(assessment), links.recording(assessment.id)];
    if (refusal) {
      fill(status, notice("trouble", isUnsent() && "The take before was not scored. ", refusal));
    } else if (isUnsent()) {
      const open = h("a", { href, target: "_blank" }, "Open its report in a new tab");
      fill(status, notice("good", "The take before has been scored. ", open, "."));
    } else if (!signal.aborted) go(href);
  }

  const element = form(score, speaker, script.element, recorder.element, status, buttons);
  const followLearner = () =>
    script.setLearner(new FormData(element).get("learner") || null, signal);
  element.addEventListener("change", followLearner);
  followLearner();
  return h(
    "div.stack.narrow",
    pageHeader({
      title: "Record",
      about: "Say a sentence or two in English, and see how easy it is to understand.",
    }),
    h("div.card", element),
    latest && card({ title: "Latest recordings" }, latest),
  );
}

// By take. The same key with the same fields is saved once, however often it is sent.
const attempts = new WeakMap();

/** It takes no signal, so that the recording is kept even if the user leaves the page. */
function upload(take, values) {
  const body = new FormData();
  for (const [name, value] of values) {
    if (name !== "mode" && value.trim()) body.append(name, value);
  }
  const fields = JSON.stringify([...body]);
  if (attempts.get(take)?.fields !== fields)
    attempts.set(take, { fields, key: newIdempotencyKey() });
  body.append("audio", take);
  const headers = { "Idempotency-Key": attempts.get(take).key };
  return post("v1/assessments", null, { body, headers });
}
