// Turns what a teacher types or pastes into items.

import { post } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { normalised, wordSpans } from "../../core/punctuation.js";
import { actionButton, labelled } from "../../parts/forms.js";

const KINDS = {
  read: {
    name: "Text",
    label: "Paste a passage, or type a sentence",
    example: "I think the weather will be better tomorrow. Shall we walk to the village?",
    toItems: async (text, isWhole) =>
      (isWhole ? [text] : await sentencesOf(text)).map((each) => ({ kind: "read", text: each })),
  },
  words: {
    name: "Words",
    label: "Words, with commas between them or one on each line",
    example: "three, thirteen, Thursday",
    toItems: (text) => [{ kind: "words", text: listed(text).join("\n") }],
  },
  pair: {
    name: "Pairs",
    label: "One pair on each line. Learners say the first word",
    example: "ship, sheep\nthink, sink",
    toItems: (text) =>
      text
        .split("\n")
        .filter((line) => line.trim())
        .map(pairItem),
  },
  prompt: {
    name: "Topic",
    label: "Something to speak about",
    example: "Tell me about your weekend.",
    toItems: (prompt) => [{ kind: "prompt", prompt }],
  },
};

export function createComposer(onItems) {
  const text = h("textarea", { rows: 3 });
  const textField = labelled("", text);
  const split = h("input", { type: "checkbox", checked: true });
  const splitChoice = h("label.choice", split, "Split it into sentences");
  let kind;

  function choose(chosen) {
    kind = chosen;
    fill(textField.querySelector("label"), KINDS[kind].label);
    text.placeholder = KINDS[kind].example;
    splitChoice.hidden = kind !== "read";
  }

  async function addTyped() {
    if (!text.value.trim()) return;
    onItems(await KINDS[kind].toItems(text.value.trim(), !split.checked));
    text.value = "";
  }

  const radio = ([value, { name }]) =>
    h(
      "label",
      h("input", {
        type: "radio",
        name: "kind",
        checked: value === "read",
        onchange: () => choose(value),
      }),
      name,
    );
  choose("read");
  const element = h(
    "div.composer.stack",
    h(
      "div.segments",
      { role: "radiogroup", "aria-label": "Kind of item" },
      Object.entries(KINDS).map(radio),
    ),
    textField,
    h("div.spaced", h("div", splitChoice), actionButton("Add", addTyped, { picture: "plus" })),
  );
  return { element, addTyped, hasTyped: () => Boolean(text.value.trim()) };
}

export function listed(text) {
  return text
    .split(/[\n\t;/]|,(?!\d)/)
    .map((each) => each.trim())
    .filter(Boolean);
}

export function pairItem(line) {
  const parts = listed(line);
  // "ship sheep" and "ship - sheep" are pairs too.
  const choices =
    parts.length > 1 ? parts : line.trim().split(/\s+(?:[-–—]\s+|vs\.?\s+)?(?![^[]*\])/);
  if (choices.length < 2)
    throw new Error(`“${line.trim()}” needs a second word, as in “ship, sheep”.`);
  return { kind: "pair", text: choices[0], choices };
}

/** The server says where sentences end, since it knows that "Mr. Lee" is not two of them. */
async function sentencesOf(passage) {
  const text = normalised(passage);
  const { words } = await post("v1/texts", { text });
  const spans = wordSpans(text, words);
  const ends = spans.slice(0, -1).flatMap((span, position) => {
    if (!span || !words[position].ends_sentence) return [];
    // The closing marks stay with their sentence.
    return span.end + text.slice(span.end).search(/[\s\p{L}\p{N}]|$/u);
  });
  return [0, ...ends].map((start, index) =>
    text.slice(start, ends[index]).replace(/\s+/g, " ").trim(),
  );
}
