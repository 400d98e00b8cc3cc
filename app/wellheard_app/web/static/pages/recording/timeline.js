// Loudness, pitch, pauses and words along the length of the recording.

import { h, svg } from "../../core/dom.js";
import { clock, count, fixed } from "../../core/format.js";
import { legend, share, stretched, through } from "../../parts/chart.js";
import { verdictOf } from "./verdicts.js";

const SAMPLE_RATE = 16000;
const FEWEST_BARS = 240;
const BARS_A_SECOND = 30;
// The pitch lane spans at least an octave, so that a flat voice looks flat.
const LEAST_OCTAVES = 1;
const LABELLED_PAUSE_S = 0.3;
const LEAD_IN_PX = 32;

export function timeline({ duration_s, words, pauses, pitch }, player) {
  const span = ({ start_s, end_s }) => ({
    vars: {
      start: `${share(start_s, 0, duration_s)}%`,
      length: `${share(end_s - start_s, 0, duration_s)}%`,
    },
  });
  const pause = (each) => {
    const seconds = each.end_s - each.start_s;
    return h(
      "span.pause",
      span(each),
      seconds >= LABELLED_PAUSE_S && h("span", `${fixed(seconds, 1)} s`),
    );
  };
  const word = (each) => h(`span.timed-word.${verdictOf(each)}`, span(each), each.text);
  const second = (_, start_s) =>
    h("span.second", span({ start_s, end_s: start_s }), clock(start_s));

  const sound = svg("svg", pitch && stretched("pitch", pitchPath(pitch, duration_s)));
  const playhead = h("span.playhead");
  const lanes = h(
    "div.lanes",
    { vars: { seconds: duration_s }, onclick: seek },
    h("div.sound-lane", sound, pauses.map(pause)),
    h("div.word-lane", words.filter((each) => each.start_s !== null).map(word)),
    h("div.time-lane", Array.from({ length: Math.ceil(duration_s - 0.3) }, second)),
    playhead,
  );
  const scroller = h(
    "div.scrolls.timeline",
    { tabindex: 0, role: "img", "aria-label": describe(pauses) },
    lanes,
  );

  function seek(event) {
    const { left, width } = lanes.getBoundingClientRect();
    player.seek((duration_s * (event.clientX - left)) / width);
  }

  player.follow((time) => {
    playhead.style.setProperty("--start", `${share(time, 0, duration_s)}%`);
    const inView = playhead.offsetLeft - scroller.scrollLeft;
    if (inView < 0 || inView > scroller.clientWidth)
      scroller.scrollLeft += inView - scroller.clientWidth / 8;
  });
  player.blob.then(async (blob) => {
    // Many recordings open with seconds of silence, which would be all that a phone shows.
    scroller.scrollLeft = (lanes.querySelector(".timed-word")?.offsetLeft ?? 0) - LEAD_IN_PX;
    if (blob) sound.prepend(stretched("waveform", await waveformPath(blob)));
  });
  return h(
    "div",
    scroller,
    legend(
      ["waveform", "Loudness"],
      ["pitch", "Pitch"],
      ["pause", pauses.length ? "Pause" : "No pauses"],
    ),
  );
}

function describe(pauses) {
  const lengths = pauses.map(({ start_s, end_s }) => end_s - start_s);
  const longest = lengths.length
    ? `, the longest of ${fixed(Math.max(...lengths), 1)} seconds`
    : "";
  return `Timeline of pitch and words, with ${count(pauses.length, "pause")}${longest}`;
}

function pitchPath({ hertz, step_s }, duration_s) {
  const octaves = hertz.filter(Boolean).map(Math.log2);
  const [low, high] = [Math.min(...octaves), Math.max(...octaves)];
  const margin = Math.max(0, LEAST_OCTAVES - (high - low)) / 2 + 0.1;
  const voicedRuns = [[]];
  hertz.forEach((value, index) => {
    if (!value) return voicedRuns.push([]);
    const height = share(Math.log2(value), low - margin, high + margin);
    voicedRuns.at(-1).push([share(index * step_s, 0, duration_s), 100 - height]);
  });
  return voicedRuns.map(through).join("");
}

async function waveformPath(blob) {
  const decoder = new OfflineAudioContext(1, 1, SAMPLE_RATE);
  const sound = await decoder.decodeAudioData(await blob.arrayBuffer());
  const samples = sound.getChannelData(0);
  const peaks = new Float32Array(Math.max(FEWEST_BARS, Math.ceil(sound.duration * BARS_A_SECOND)));
  for (let index = 0; index < samples.length; index++) {
    const bar = Math.floor((index * peaks.length) / samples.length);
    peaks[bar] = Math.max(peaks[bar], Math.abs(samples[index]));
  }
  const loudest = Math.max(...peaks) || 1;
  const bar = (peak, index) => {
    const [x, reach] = [share(index + 0.5, 0, peaks.length), 1 + (44 * peak) / loudest];
    return through([
      [x, 50 - reach],
      [x, 50 + reach],
    ]);
  };
  return Array.from(peaks, bar).join("");
}
