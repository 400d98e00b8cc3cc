// Which of a drill's options was heard, and how sure that is.

import { h } from "../../core/dom.js";
import { withoutPronunciations } from "../../core/punctuation.js";
import { card } from "../../parts/layout.js";

export function choiceCard({ heard, options }) {
  const row = ({ text, probability }) =>
    h(
      "li",
      h(
        "div.spaced",
        h("strong", withoutPronunciations(text)),
        `${Math.round(100 * probability)}%`,
      ),
      h("progress", { value: probability, "aria-hidden": "true" }),
    );
  const verdict = heard === null ? "None of these" : `“${withoutPronunciations(heard)}”`;
  return card(
    { title: "What was heard" },
    h("p.big-score", h("strong", verdict)),
    h("ul.stack", { "aria-label": "The chance of each option" }, options.map(row)),
  );
}
