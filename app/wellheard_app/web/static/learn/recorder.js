// One big button. A take is handed on as soon as it ends, with no further step.

import { fill, h } from "../core/dom.js";
import { clock } from "../core/format.js";
import { takeOverSound } from "../core/sound.js";
import { guardUnsaved } from "../core/unsaved.js";
import { openMicrophone } from "../pages/record/microphone.js";
import { button } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { notice } from "../parts/layout.js";

const LONGEST_S = 300;
const TICK_MS = 80;
const NO_MICROPHONE =
  "We cannot use your microphone. Press “Allow” when the phone asks, or send a recording.";

export function createRecorder(onTake, signal) {
  const control = h("button.record-button", { type: "button", onclick: toggle });
  const [caption, timer] = [h("p.record-caption"), h("p.hint.slot", { role: "timer" })];
  const trouble = h("div.stack.slot");
  const picker = h("input", { type: "file", accept: "audio/*", hidden: true, onchange: sendFile });
  const element = h("div.speak", control, caption, timer, trouble, picker);
  let [microphone, isOpening, hasTried] = [null, false, false];
  guardUnsaved(() => microphone, signal);

  async function toggle() {
    if (microphone) return microphone.stop();
    if (isOpening) return;
    takeOverSound();
    isOpening = true;
    try {
      microphone = await openMicrophone();
    } catch {
      return fill(
        trouble,
        notice("trouble", NO_MICROPHONE),
        button("Send a recording", () => picker.click()),
      );
    } finally {
      isOpening = false;
    }
    await record();
  }

  async function record() {
    fill(trouble);
    show();
    const started = performance.now();
    const ticker = setInterval(() => {
      const seconds = (performance.now() - started) / 1000;
      timer.textContent = clock(seconds);
      control.style.setProperty("--level", microphone.level());
      // Moving to another item ends the take, which is still sent.
      if (seconds >= LONGEST_S || signal.aborted) microphone.stop();
    }, TICK_MS);
    const audio = await microphone.finished;
    clearInterval(ticker);
    [microphone, hasTried] = [null, true];
    show();
    onTake(audio);
  }

  function sendFile() {
    if (picker.files.length) onTake(picker.files[0]);
    picker.value = "";
  }

  function show() {
    element.dataset.state = microphone ? "recording" : "ready";
    control.ariaLabel = microphone ? "Stop recording" : "Start recording";
    fill(control, icon(microphone ? "stop" : "microphone"));
    fill(
      caption,
      microphone ? "Speak now. Then press to stop." : hasTried ? "Try again" : "Press and speak",
    );
    fill(timer);
  }

  show();
  return {
    element,
    markTried() {
      hasTried = true;
      if (!microphone) show();
    },
  };
}
