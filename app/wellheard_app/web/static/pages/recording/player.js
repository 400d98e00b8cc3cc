// Plays a recording, or one stretch of it, and tells its listeners where it has got to.

import { getBlob, url } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { clock } from "../../core/format.js";
import { icon } from "../../parts/icons.js";
import { notice } from "../../parts/layout.js";

const SLOW_RATE = 0.7;

export function createPlayer({ id, duration_s }, signal) {
  const audio = h("audio", { preload: "auto" });
  const listeners = [];
  let stopAt = Infinity;

  const toggle = h("button.round", { onclick: () => (audio.paused ? play() : audio.pause()) });
  const slider = h("input", {
    type: "range",
    max: duration_s,
    step: 0.1,
    value: 0,
    "aria-label": "Place in the recording",
    oninput: () => seek(slider.valueAsNumber),
  });
  const elapsed = h("span.hint.elapsed");
  const slow = h("input", {
    type: "checkbox",
    onchange: () => (audio.playbackRate = slow.checked ? SLOW_RATE : 1),
  });
  const controls = h("div.player", audio, toggle, slider, elapsed, h("label.choice", slow, "Slow"));

  // Fetched once and whole: the server would decode the upload again for every seek.
  const blob = getBlob(url`v1/assessments/${id}/audio`, signal).then(
    (loaded) => {
      audio.src = URL.createObjectURL(loaded);
      return loaded;
    },
    (error) => void fill(controls, notice("info", error.message)),
  );
  signal.addEventListener("abort", () => {
    audio.pause();
    URL.revokeObjectURL(audio.src);
  });

  function play(from, to = Infinity) {
    if (!audio.src) return;
    if (from !== undefined) audio.currentTime = from;
    stopAt = to;
    // It rejects only when a pause or another word interrupts it.
    audio.play().catch(() => {});
  }

  function seek(seconds) {
    stopAt = Infinity;
    audio.currentTime = seconds;
    showPlace();
  }

  // The element's own `timeupdate` comes four times a second, too seldom to stop after one word.
  function followFrames() {
    if (audio.currentTime >= stopAt) audio.pause();
    showPlace();
    if (!audio.paused) requestAnimationFrame(followFrames);
  }

  function showPlace() {
    slider.value = audio.currentTime;
    elapsed.textContent = `${clock(audio.currentTime)} / ${clock(duration_s)}`;
    for (const listener of listeners) listener(audio.currentTime, !audio.paused);
  }

  function showState() {
    toggle.ariaLabel = audio.paused ? "Play" : "Pause";
    fill(toggle, icon(audio.paused ? "play" : "pause"));
    followFrames();
  }

  audio.addEventListener("play", showState);
  audio.addEventListener("pause", showState);
  showState();
  return { controls, blob, play, seek, follow: (listener) => listeners.push(listener) };
}
