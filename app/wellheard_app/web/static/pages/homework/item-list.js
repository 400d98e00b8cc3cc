// An assignment's items, each of which can be reworded, heard, moved or removed.

import { postForResponse } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { say } from "../../core/sound.js";
import { actionButton, button } from "../../parts/forms.js";
import { listed, pairItem } from "./composer.js";
import { pronunciationPanel } from "./pronunciation.js";

const KIND_NAMES = { read: "Read", words: "Words", pair: "Pair", prompt: "Topic" };

export function createItemList(initial, accentOf) {
  const element = h("ol.item-editor.slot");
  const valueOf = new WeakMap();

  function row(item) {
    const text = h(
      "textarea",
      { rows: 1, required: true, "aria-label": KIND_NAMES[item.kind] },
      asTyped(item),
    );
    const unchanged = text.value;
    const sounds = pronunciationPanel(text, accentOf);
    const listen = () => say({ text: text.value, accent: accentOf() }, postForResponse);
    const quiet = { style: "quiet" };
    const line = h(
      "li",
      h(
        "div.field",
        h(
          "span.hint",
          KIND_NAMES[item.kind],
          item.kind === "pair" && ": learners say the first word",
        ),
        text,
      ),
      h(
        "div.actions",
        actionButton("Listen", listen, { ...quiet, picture: "speaker" }),
        item.kind !== "prompt" && sounds.toggle,
        button("Move up", (event) => moveUp(line, event.currentTarget), quiet),
        button("Remove", () => removeRow(line), quiet),
      ),
      sounds.element,
    );
    const { kind, choices, prompt } = item;
    valueOf.set(line, () =>
      text.value === unchanged
        ? { kind, text: item.text, choices, prompt }
        : fromTyped(kind, text.value),
    );
    return line;
  }

  function moveUp(line, control) {
    line.previousElementSibling?.before(line);
    control.focus();
  }

  function removeRow(line) {
    const neighbour = line.nextElementSibling ?? line.previousElementSibling;
    line.remove();
    (neighbour ?? element.nextElementSibling).querySelector("textarea").focus();
  }

  fill(element, initial.map(row));
  return {
    element,
    add: (items) => element.append(...items.map(row)),
    values: () => [...element.children].map((line) => valueOf.get(line)()),
  };
}

function asTyped({ kind, text, choices, prompt }) {
  if (kind === "words") return listed(text).join(", ");
  if (kind !== "pair") return text ?? prompt;
  const target = text ?? choices[0];
  return [target, ...choices.filter((choice) => choice !== target)].join(", ");
}

function fromTyped(kind, typed) {
  if (kind === "pair")
    return /\S[\s,]+\S/.test(typed) ? pairItem(typed) : { kind, choices: [typed] };
  if (kind === "prompt") return { kind, prompt: typed };
  return { kind, text: kind === "words" ? listed(typed).join("\n") : typed };
}
