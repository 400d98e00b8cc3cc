// Each learner's latest score, trend and weakest sounds, in the order that the teacher chooses.

import { h, refill, svg } from "../../core/dom.js";
import { byName, day, fixed, nameOf, signed } from "../../core/format.js";
import { measureLabel } from "../../core/glossary.js";
import { links } from "../../core/navigation.js";
import { scoreWithBand } from "../../parts/bands.js";
import { share, stretched, through } from "../../parts/chart.js";
import { icon } from "../../parts/icons.js";
import { soundChip } from "../../parts/sounds.js";
import { table, twoLines } from "../../parts/table.js";
import { recentAverage, trendDirection } from "./standing.js";

// A sparkline spans at least this many points, so that a steady learner's line looks steady.
const SPARKLINE_SPAN = 4;

const COLUMNS = [
  { label: "Learner", cell: name, compare: (first, second, sign) => sign * byName(first, second) },
  { label: "Recent average", cell: average, compare: lowestFirst(recentAverage) },
  { label: "Latest", cell: latest, compare: lowestFirst((each) => each.latest?.score) },
  { label: "Trend", cell: trend, compare: lowestFirst((each) => each.trend) },
  { label: "To work on", cell: weaknesses, kind: "wide" },
];

export function learnerTable() {
  const element = h("div.learner-table");
  let [sortedBy, sign] = [COLUMNS[1], 1];
  let learners = [];

  function sortable(column) {
    if (!column.compare) return column;
    function onclick() {
      [sortedBy, sign] = [column, column === sortedBy ? -sign : 1];
      update(learners);
    }
    const control = h("button.sort", { onclick, "data-key": column.label }, column.label);
    const sorted = column === sortedBy && (sign > 0 ? "ascending" : "descending");
    return { ...column, control, sorted };
  }

  function update(newest) {
    learners = newest
      .toSorted(byName)
      .sort((first, second) => sortedBy.compare(first, second, sign));
    refill(element, table(COLUMNS.map(sortable), learners));
  }

  return { element, update };
}

/** Learners with no value go last, whichever way the rest are sorted. */
function lowestFirst(valueOf) {
  return (first, second, sign) => {
    const place = (learner) => sign * (valueOf(learner) ?? sign * Number.MAX_SAFE_INTEGER);
    return place(first) - place(second);
  };
}

function name(learner) {
  const href = links.learner(learner.id);
  return twoLines(h("a", { href, "data-key": href }, nameOf(learner)), learner.first_language);
}

function average(learner) {
  const score = recentAverage(learner);
  if (score === null)
    return h("span.muted", learner.recordings ? "Recorded, no score yet" : "No score yet");
  return scoreWithBand(score);
}

function latest({ latest }) {
  if (!latest) return null;
  const href = links.recording(latest.assessment);
  return twoLines(
    h("a", { href, "data-key": href }, fixed(latest.score, 1)),
    day(latest.recorded_at),
  );
}

function trend(learner) {
  const direction = trendDirection(learner);
  if (!direction) return learner.latest && h("span.hint", "Too early to say");
  const change = direction === "flat" ? "Steady" : [icon(direction), signed(learner.trend, 1)];
  return h(`span.trend.${direction}`, sparkline(learner.recent_scores), h("span", change));
}

function sparkline(scores) {
  const [low, high] = [Math.min(...scores), Math.max(...scores)];
  const margin = Math.max(0, SPARKLINE_SPAN - (high - low)) / 2;
  const points = scores.map((score, index) => [
    share(index, 0, scores.length - 1),
    100 - share(score, low - margin, high + margin),
  ]);
  return svg("svg.sparkline", { "aria-hidden": "true" }, stretched("line", through(points)));
}

function weaknesses({ weak_measure, weak_sounds, latest }) {
  const chips = weak_sounds.map((rate) => soundChip(rate.phone, rate.ipa));
  if (weak_measure) chips.unshift(h("span.chip", measureLabel(weak_measure)));
  return chips.length ? h("div.chips", chips) : latest && h("span.hint", "Nothing stands out");
}
