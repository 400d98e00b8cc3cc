// The class in a few figures, and how its learners spread over the bands.

import { h } from "../../core/dom.js";
import { count, fixed, mean } from "../../core/format.js";
import { links } from "../../core/navigation.js";
import { BANDS, bandOf } from "../../parts/bands.js";
import { figures, notice } from "../../parts/layout.js";
import { recentAverage, trendDirection } from "./standing.js";

export function overview(learners) {
  const averages = learners.map(recentAverage).filter((average) => average !== null);
  const recorded = learners.filter((each) => each.recordings).length;
  if (!averages.length && recorded) {
    const text = `${recorded} of ${count(learners.length, "learner")} recorded so far, but nobody has a score yet. A score needs three words or more.`;
    return notice("info", text);
  }
  if (!averages.length) {
    const record = h("a", { href: links.record(learners[0].id) }, "Make the first recording");
    return notice("info", "Nobody in this class has a score yet. ", record, ".");
  }
  const moving = (direction) =>
    learners.filter((each) => trendDirection(each) === direction).length;
  const classAverage = mean(averages);
  return h(
    "section.card.overview",
    { "aria-label": "The class in figures" },
    figures(
      { label: "Class average", value: fixed(classAverage, 1), note: bandOf(classAverage).label },
      {
        label: "Recorded",
        value: recorded,
        note: `of ${count(learners.length, "learner")}`,
      },
      { label: "Improving", value: moving("up"), note: `${moving("down")} slipping` },
    ),
    spread(averages),
  );
}

function spread(averages) {
  const sizes = BANDS.map((band) => averages.filter((score) => bandOf(score) === band).length);
  const column = (band, index) =>
    h(
      "li",
      h(
        "div",
        h("strong", sizes[index]),
        h("span.column", {
          "data-band": band.level,
          vars: { height: sizes[index] / Math.max(...sizes) },
        }),
      ),
      h("span.hint", band.label),
    );
  return h("ul.spread", { "aria-label": "Learners in each band" }, BANDS.map(column));
}
