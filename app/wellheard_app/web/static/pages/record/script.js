// What the speaker will say: a text to read, or whatever they like.

import { h } from "../../core/dom.js";
import { button, labelled } from "../../parts/forms.js";
import { createDrill } from "./drill.js";

const SUGGESTIONS = [
  "I think the weather will be much better tomorrow morning, so we could walk to the village together.",
  "My brother usually makes breakfast in the kitchen while the children get ready for school.",
  "Could you please show me the way to the station? I have three heavy bags, and my train leaves soon.",
  "We found some very good books at the library yesterday, and I have already finished two of them.",
  "Last summer she travelled along the coast, and took photographs of every bridge that she crossed.",
];

// Kept from one recording to the next, since a whole class often reads the same text.
const remembered = { mode: "read", text: SUGGESTIONS[0] };

/** With an `earlier` assessment, it starts from that one's text. */
export function createScript(earlier) {
  if (earlier) remembered.mode = earlier.text ? "read" : earlier.choices ? "pairs" : "free";
  if (earlier?.text) remembered.text = earlier.text;
  const text = h(
    "textarea.script",
    { name: "text", rows: 3, required: true, oninput: remember },
    remembered.text,
  );
  const reading = h(
    "div",
    labelled("Text to read aloud", text),
    h(
      "div.spaced",
      h("p.hint", "Or type your own."),
      button("Another sentence", suggest, { style: "quiet" }),
    ),
  );
  const speaking = h(
    "p.prompt",
    "Wellheard will work out the words by itself. If you are about to speak, try half a minute on what you did last weekend.",
  );
  const drill = createDrill(earlier?.choices);
  const radios = { read: radio("read"), free: radio("free"), pairs: radio("pairs") };

  function radio(mode) {
    return h("input", { type: "radio", name: "mode", onchange: () => setMode(mode) });
  }

  function setMode(mode) {
    remembered.mode = mode;
    radios[mode].checked = true;
    reading.hidden = text.disabled = mode !== "read";
    speaking.hidden = mode !== "free";
    drill.element.hidden = drill.element.disabled = mode !== "pairs";
  }

  function remember() {
    remembered.text = text.value;
  }

  function suggest() {
    text.value = SUGGESTIONS[(SUGGESTIONS.indexOf(text.value) + 1) % SUGGESTIONS.length];
    remember();
  }

  function isSuggestion() {
    return remembered.mode === "read" && SUGGESTIONS.includes(text.value);
  }

  setMode(remembered.mode);
  const modes = h(
    "div.segments",
    { role: "radiogroup", "aria-label": "Kind of speech" },
    h("label", radios.read, "Read a text"),
    h("label", radios.free, "Speak freely"),
    h("label", radios.pairs, "Minimal pairs"),
  );
  return {
    element: [modes, reading, speaking, drill.element],
    isSuggestion,
    setLearner: drill.setLearner,
  };
}
