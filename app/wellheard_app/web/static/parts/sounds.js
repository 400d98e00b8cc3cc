// Sounds, written for a teacher who may not read phonetic symbols: each comes with a word.

import { h } from "../core/dom.js";
import { SOUNDS } from "../core/glossary.js";

// The share of a sound's misses that must go one way before they are said mostly to.
const MOSTLY = 0.6;

/** `symbol` is the sound in the accent that the learner aims at, where the API gives it. */
export function ipa(phone, symbol = SOUNDS[phone].ipa) {
  return `/${symbol}/`;
}

export function soundName(phone, symbol) {
  return `${ipa(phone, symbol)} as in “${SOUNDS[phone].example}”`;
}

export function soundChip(phone, symbol) {
  return h(
    "span.chip",
    { title: soundName(phone, symbol) },
    h("b.ipa", ipa(phone, symbol)),
    " ",
    SOUNDS[phone].example,
  );
}

/** A null `expected` is an added sound, and a null `heard` a dropped one. */
export function describeConfusion({ expected, heard }) {
  if (!expected) return `an extra ${soundName(heard)}`;
  return `${soundName(expected)} ${heard ? `sounds like ${ipa(heard)}` : "is dropped"}`;
}

/** Weak sounds, each with how it goes wrong, how to teach it, and whatever `more` adds. */
export function weakSoundList(rates, more = () => null) {
  const item = (rate) =>
    h(
      "li",
      h("span.sound-badge.ipa", { "aria-hidden": "true" }, rate.ipa),
      h(
        "div",
        h("h3", soundName(rate.phone, rate.ipa)),
        h("p", describeMisses(rate), rate.habit && " It is a habit."),
        h("p.hint", SOUNDS[rate.phone].how),
        more(rate),
      ),
    );
  return h("ul.item-list", rates.map(item));
}

function describeMisses({ count, recognised_count, substitute, ...rates }) {
  const misses = `Missed ${count - recognised_count} of ${count} times`;
  const commonest = Math.max(rates.deletion_rate, rates.substitution_rate);
  if (!commonest) return `${misses}.`;
  const often = commonest > MOSTLY * (100 - rates.recognition_rate) ? "mostly" : "sometimes";
  const how =
    commonest > rates.substitution_rate
      ? "dropped"
      : `heard like ${soundName(substitute, rates.substitute_ipa)}`;
  return `${misses}, ${often} ${how}.`;
}
