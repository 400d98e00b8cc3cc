// Each measure against native speakers' range, and the points that it added or took away.

import { h } from "../../core/dom.js";
import { fixed, measured, signed, sum } from "../../core/format.js";
import { MEASURES, measureLabel } from "../../core/glossary.js";
import { legend, share } from "../../parts/chart.js";
import { card } from "../../parts/layout.js";
import { table, twoLines } from "../../parts/table.js";

const LEAST_FULL_BAR = 0.5;

export function measuresCard({ features, baseline, score }) {
  const sizes = features.map((feature) => Math.abs(feature.contribution));
  const fullBar = Math.max(LEAST_FULL_BAR, ...sizes);
  const columns = [
    { label: "Measure", cell: ({ name }) => twoLines(measureLabel(name), MEASURES[name]?.meaning) },
    {
      label: "This recording",
      cell: ({ value, unit }) => [h("strong", measured(value)), h("span.hint", ` ${unit}`)],
    },
    { label: "Against native speakers", cell: againstNatives, kind: "wide" },
    { label: "Effect on the score", cell: ({ contribution }) => points(contribution, fullBar) },
  ];
  const weightiestFirst = features.toSorted(
    (first, second) => Math.abs(second.contribution) - Math.abs(first.contribution),
  );
  const key = legend(["dot", "This recording"], ["native", "Where 8 in 10 natives fall"]);
  return card(
    { title: "What made the score", about: describeSum(features, baseline, score), actions: key },
    h("div.measures", table(columns, weightiestFirst)),
  );
}

function describeSum(features, baseline, score) {
  const change = sum(features.map((feature) => feature.contribution));
  const isLimited = Math.abs(baseline + change - score) > 0.005;
  return (
    `Every score starts at ${fixed(baseline, 2)}. These measures ${change < 0 ? "take away" : "add"} ` +
    `${fixed(Math.abs(change), 2)}, which makes ${fixed(score, 2)}${isLimited ? ", the end of the scale" : ""}.`
  );
}

function againstNatives({ value, unit, native_range: [low, high] }) {
  const end = unit === "points" ? 100 : 1.25 * Math.max(value, high) || 1;
  const place = (number) => `${share(number, Math.min(0, value, low), end)}%`;
  const [shown, from, to] = [value, low, high].map(measured);
  const isWithin = (low <= value && value <= high) || shown === from || shown === to;
  const side = isWithin ? "Within" : value < low ? "Below" : "Above";
  return [
    h(
      "div.track",
      { vars: { low: place(low), high: place(high), value: place(value) } },
      h("span.range"),
      h("span.marker"),
    ),
    h("div.hint", `${side} the native range (${from === to ? from : `${from} to ${to}`})`),
  ];
}

function points(contribution, fullBar) {
  const bar = h(`span.${contribution < 0 ? "loss" : "gain"}`, {
    vars: { size: Math.abs(contribution) / fullBar },
  });
  return h("div.points", h("span", signed(contribution, 2)), h("span.points-bar", bar));
}
