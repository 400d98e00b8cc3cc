// The words, marked by colour and by underline. Each plays when chosen, and opens to its sounds.

import { fill, h } from "../../core/dom.js";
import { punctuated } from "../../core/punctuation.js";
import { wordDetail } from "./word-detail.js";
import { VERDICTS, verdictOf } from "./verdicts.js";

// A word cut exactly at its edges loses its first and last sounds to the ear.
const MARGIN_S = 0.04;
const KEY_STEPS = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

/** `actionsFor` gives the controls that go with a word's detail. */
export function wordExplorer(words, transcript, player, actionsFor) {
  const detail = h("div.word-detail", { "aria-live": "polite" });
  const buttons = words.map((word, position) =>
    h("button", { tabindex: -1, onclick: () => open(position) }, word.text || "…"),
  );
  const legend = h("div");
  let chosen = weakestPosition(words);

  function choose(position) {
    Object.assign(buttons[chosen], { tabIndex: -1, ariaCurrent: null });
    Object.assign(buttons[position], { tabIndex: 0, ariaCurrent: "true" });
    chosen = position;
    fill(detail, wordDetail(words[position]), actionsFor(words[position], position));
  }

  function mark(newest) {
    words = newest;
    words.forEach((word, position) => {
      buttons[position].className = `word ${verdictOf(word)}`;
      buttons[position].ariaLabel = `${word.text || "Extra speech"}: ${VERDICTS[verdictOf(word)]}`;
    });
    if (detail.contains(document.activeElement)) buttons[chosen].focus();
    fill(legend, key(words));
    choose(chosen);
  }

  function open(position) {
    const { start_s, end_s } = words[position];
    choose(position);
    buttons[position].focus();
    if (start_s !== null) player.play(Math.max(0, start_s - MARGIN_S), end_s + MARGIN_S);
  }

  // A long text has hundreds of words, so they share one tab stop and the arrows move within it.
  function onkeydown(event) {
    if (!(event.key in KEY_STEPS) || event.altKey) return;
    event.preventDefault();
    choose(Math.max(0, Math.min(words.length - 1, chosen + KEY_STEPS[event.key])));
    buttons[chosen].focus();
  }

  player.follow((time, isPlaying) => {
    words.forEach(({ start_s, end_s }, position) => {
      buttons[position].classList.toggle("sounding", isPlaying && start_s <= time && time < end_s);
    });
  });
  mark(words);
  const list = h(
    "div.words",
    { role: "toolbar", "aria-label": "Words", lang: "en", onkeydown },
    punctuated(transcript, words, buttons),
  );
  return { element: [list, detail], key: legend, open, mark };
}

function weakestPosition(words) {
  const rank = (word) => word.score + (word.error === "mispronounced" ? 0 : word.error ? 200 : 100);
  const ranks = words.map(rank);
  return ranks.indexOf(Math.min(...ranks));
}

function key(words) {
  const present = new Set(words.map(verdictOf));
  const entries = Object.entries(VERDICTS).filter(([verdict]) => present.has(verdict));
  return h(
    "ul.legend",
    { "aria-label": "Key" },
    entries.map(([verdict, label]) => h(`li.word.${verdict}`, label)),
  );
}
