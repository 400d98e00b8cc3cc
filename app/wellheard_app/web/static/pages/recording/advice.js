import { h } from "../../core/dom.js";
import { button } from "../../parts/forms.js";
import { card, emptyState } from "../../parts/layout.js";

export function adviceCard({ advice, words }, openWord) {
  const title = "What to work on";
  if (!advice.length) {
    const text = "Nothing here stands out enough to practise. Try a longer or harder text next.";
    return card({ title }, emptyState({ picture: "check", title: "Well said", text }));
  }
  const example = (position) =>
    button(words[position].text || "…", () => openWord(position), {
      picture: "play",
      style: "small",
    });
  const item = (each, index) =>
    h(
      "li",
      h("span.sound-badge", { "aria-hidden": "true" }, index + 1),
      h(
        "div",
        h("p", each.message),
        each.words.length > 0 && h("div.chips", each.words.map(example)),
      ),
    );
  return card({ title }, h("ol.item-list", advice.map(item)));
}
