// Gets one take, from the microphone or from a file, and lets the speaker hear it first.

import { fill, h } from "../../core/dom.js";
import { clock } from "../../core/format.js";
import { button } from "../../parts/forms.js";
import { icon } from "../../parts/icons.js";
import { errorNotice } from "../../parts/layout.js";
import { openMicrophone } from "./microphone.js";

// Just inside the server's limit of ten minutes.
const LONGEST_S = 595;
const TICK_MS = 80;

/** `onTake` gets each new take, and null when a recording starts. */
export function createRecorder(signal, onTake) {
  const control = h("button.record-button", { type: "button", onclick: toggle });
  const caption = h("p.record-caption");
  const timer = h("p.hint", { role: "timer" });
  const preview = h("audio", { controls: true, hidden: true, "aria-label": "Your recording" });
  const trouble = h("div.slot");
  const picker = h("input", {
    type: "file",
    hidden: true,
    onchange: () => keepFile(picker.files[0]),
  });
  const files = h(
    "p.hint",
    "You can also drop an audio file here, or ",
    button("choose a file", () => picker.click(), { style: "link" }),
  );
  const element = h("div.recorder", control, caption, timer, preview, trouble, files, picker);
  const recorder = { element, take: null, isRecording: () => isOpening || Boolean(microphone) };
  let microphone = null;
  let isOpening = false;

  async function toggle() {
    if (microphone) return microphone.stop();
    if (isOpening) return;
    isOpening = true;
    caption.textContent = "Waiting for the microphone…";
    try {
      microphone = await openMicrophone();
    } catch (error) {
      fill(trouble, errorNotice(error));
      return show();
    } finally {
      isOpening = false;
    }
    await record();
  }

  async function record() {
    keep(null);
    const started = performance.now();
    const ticker = setInterval(() => {
      const seconds = (performance.now() - started) / 1000;
      timer.textContent = clock(seconds);
      control.style.setProperty("--level", microphone.level());
      if (seconds >= LONGEST_S || signal.aborted) microphone.stop();
    }, TICK_MS);
    const audio = await microphone.finished;
    clearInterval(ticker);
    microphone = null;
    if (!signal.aborted) keep(audio);
  }

  function keepFile(file) {
    if (file && !microphone) keep(file);
    picker.value = "";
  }

  function keep(take) {
    recorder.take = take;
    releasePreview();
    if (take) preview.src = URL.createObjectURL(take);
    fill(trouble);
    show();
    onTake(take);
  }

  function releasePreview() {
    preview.pause();
    URL.revokeObjectURL(preview.src);
  }

  function show() {
    const { take } = recorder;
    element.dataset.state = microphone ? "recording" : take ? "taken" : "ready";
    control.ariaLabel = microphone ? "Stop recording" : take ? "Record again" : "Start recording";
    fill(control, icon(microphone ? "stop" : "microphone"));
    fill(
      caption,
      microphone
        ? "Recording. Press again when you have finished."
        : take
          ? "Record again"
          : "Press, then speak",
    );
    fill(timer, take?.name);
    preview.hidden = !take;
    files.hidden = Boolean(microphone);
  }

  // Some formats that the server reads, such as AMR, cannot be played by a browser.
  preview.addEventListener("error", () => (preview.hidden = true));
  signal.addEventListener("abort", releasePreview);
  acceptDrops(element, keepFile, signal);
  show();
  return recorder;
}

/** Anywhere in the window, since a file dropped just outside the zone would replace the page. */
function acceptDrops(zone, onFile, signal) {
  function onDrag(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") onFile(event.dataTransfer.files[0]);
  }
  for (const type of ["dragover", "dragleave", "drop"]) addEventListener(type, onDrag, { signal });
}
