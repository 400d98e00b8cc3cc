// One word's sounds, and what went wrong with each.

import { h } from "../../core/dom.js";
import { SOUNDS } from "../../core/glossary.js";
import { soundName } from "../../parts/sounds.js";
import { VERDICTS, isStressMisplaced, verdictOf } from "./verdicts.js";

const SEVERITIES = {
  slight: " That is slight: listeners will still understand.",
  serious: " That is serious: it can make listeners miss the word.",
};

export function wordDetail(word) {
  const isScored = word.error !== "omitted" && word.error !== "inserted";
  return [
    h(
      "div",
      h("h3", word.text || "Extra speech"),
      h("p.hint", VERDICTS[verdictOf(word)], isScored && ` · ${word.score} of 100`),
      Number.isInteger(word.understood) &&
        h("p.hint", `${word.understood}% chance that a listener catches it`),
    ),
    isScored &&
      h(
        "ol.phones",
        { "aria-label": "Its sounds, each scored out of 100" },
        word.phones.map(phoneTile),
      ),
    h(
      "div.remarks",
      remarks(word).map((remark) => h("p", remark)),
    ),
  ];
}

function phoneTile(phone) {
  const notes = {
    substituted: phone.heard_ipa ? `as /${phone.heard_ipa}/` : "unclear",
    deleted: "dropped",
    inserted: "added",
  };
  return h(
    `li.phone.${verdictOf(phone)}`,
    h("span.ipa", phone.ipa),
    h("span.phone-note", notes[phone.error] ?? phone.score),
  );
}

function remarks(word) {
  if (word.verdict) return [`A teacher has marked this word as ${word.verdict}.`];
  if (word.error === "omitted") return ["This word of the text was not said."];
  if (word.repeated) return ["This word was said twice."];
  if (word.error === "inserted") return ["This was said, but is not part of the text."];
  const faults = word.phones
    .filter((phone) => phone.error)
    .map((phone) => describeFault(phone) + (SEVERITIES[phone.severity] ?? ""));
  if (word.heard_as) faults.unshift(`It sounded like “${word.heard_as}”.`);
  if (isStressMisplaced(word)) {
    faults.push(
      `The stress fell on syllable ${word.stress.heard}. It belongs on syllable ${word.stress.expected}.`,
    );
  }
  if (faults.length) return faults;
  if (word.error) return ["No one sound was wrong, but a listener may not catch this word."];
  return [
    verdictOf(word) === "clear"
      ? "Every sound came through."
      : "No sound was wrong, but the word was not distinct.",
  ];
}

function describeFault({ phone, ipa, error, heard, heard_ipa }) {
  // An unstressed vowel has a symbol of its own, which the glossary's example would not fit.
  const name = (symbol, written) =>
    SOUNDS[symbol].ipa === written ? soundName(symbol) : `/${written}/`;
  if (error === "inserted") return `An extra ${name(phone, ipa)} crept in.`;
  if (error === "deleted") return `${name(phone, ipa)} was dropped.`;
  return heard
    ? `${name(phone, ipa)} sounded like ${name(heard, heard_ipa)}.`
    : `${name(phone, ipa)} was unclear.`;
}
