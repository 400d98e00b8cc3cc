// Where a learner stands, and whether they are really moving.

import { mean, sum } from "../../core/format.js";

const LEAST_TREND = 0.5;
// In standard errors. A weak speaker's scores can swing by two points from one text to the next.
const BEYOND_CHANCE = 2.5;

export function recentAverage({ recent_scores }) {
  return recent_scores.length ? mean(recent_scores) : null;
}

/** "up", "down" or "flat"; null with too few scores. */
export function trendDirection({ trend, recent_scores }) {
  if (trend === null) return null;
  const least = Math.max(LEAST_TREND, BEYOND_CHANCE * trendError(recent_scores));
  if (Math.abs(trend) < least) return "flat";
  return trend > 0 ? "up" : "down";
}

/** The standard error of the newer half's mean less the older half's. */
function trendError(scores) {
  const half = Math.floor(scores.length / 2);
  const variance = (some) => sum(some.map((score) => (score - mean(some)) ** 2)) / (half - 1);
  return Math.sqrt((variance(scores.slice(0, half)) + variance(scores.slice(-half))) / half);
}
