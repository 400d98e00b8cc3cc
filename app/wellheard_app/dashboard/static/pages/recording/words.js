// The words, marked by colour and by underline. Each plays when chosen, and opens to its sounds.

import { fill, h } from "../../core/dom.js";
import { wordDetail } from "./word-detail.js";
import { VERDICTS, verdictOf } from "./verdicts.js";

// A word cut exactly at its edges loses its first and last sounds to the ear.
const MARGIN_S = 0.04;
const KEY_STEPS = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

export function wordExplorer(words, player) {
  const detail = h("div.word-detail", { "aria-live": "polite" });
  const buttons = words.map((word, position) =>
    h(
      `button.word.${verdictOf(word)}`,
      {
        tabindex: -1,
        "aria-label": `${word.text || "Extra speech"}: ${VERDICTS[verdictOf(word)]}`,
        onclick: () => open(position),
      },
      word.text || "…",
    ),
  );
  let chosen = weakestPosition(words);

  function choose(position) {
    Object.assign(buttons[chosen], { tabIndex: -1, ariaCurrent: null });
    Object.assign(buttons[position], { tabIndex: 0, ariaCurrent: "true" });
    chosen = position;
    fill(detail, wordDetail(words[position]));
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
  choose(chosen);
  const list = h(
    "div.words",
    { role: "toolbar", "aria-label": "Words", lang: "en", onkeydown },
    buttons,
  );
  return { element: [list, detail], key: key(words), open };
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
