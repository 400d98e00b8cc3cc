// Where a learner stands, and whether they are really moving.

import { mean, sum } from "../../core/format.js";

const LEAST_TREND = 0.5;
// A weak speaker's scores can swing by two points from one text to the next. This is Student's t
// for p = .05, by the number of scores in each half.
const BEYOND_CHANCE = { 2: 4.3, 3: 2.78, 4: 2.45, 5: 2.31 };

export function recentAverage({ recent_scores }) {
  return recent_scores.length ? mean(recent_scores) : null;
}

/** "up", "down" or "flat"; null with too few scores. */
export function trendDirection({ trend, recent_scores }) {
  if (trend === null) return null;
  const least = Math.max(LEAST_TREND, chanceTrend(recent_scores));
  if (Math.abs(trend) < least) return "flat";
  return trend > 0 ? "up" : "down";
}

/** How far chance alone may set the newer half's mean from the older half's. */
function chanceTrend(scores) {
  const half = Math.floor(scores.length / 2);
  const variance = (some) => sum(some.map((score) => (score - mean(some)) ** 2)) / (half - 1);
  const variances = variance(scores.slice(0, half)) + variance(scores.slice(-half));
  return BEYOND_CHANCE[half] * Math.sqrt(variances / half);
}
