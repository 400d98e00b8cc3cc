// Charts in SVG. Places are percentages, so a chart fits any width and its text keeps its size.

import { h, svg } from "../core/dom.js";
import { HIGHEST_SCORE, LOWEST_SCORE } from "./bands.js";

export const SCORE_AXIS = {
  min: LOWEST_SCORE,
  max: HIGHEST_SCORE,
  ticks: [1, 3, 5, 7, 9],
  format: String,
};

/** An axis has `min`, `max`, `ticks`, `format` and perhaps a `title`. `draw` gives the marks. */
export function chart({ x, y, description, shape = "wide" }, draw) {
  const across = (value) => share(value, x.min, x.max);
  const down = (value) => 100 - share(value, y.min, y.max);
  const rule = (tick) => [
    svg("line.rule", { x2: "100%", y1: `${down(tick)}%`, y2: `${down(tick)}%` }),
    svg("text.y-tick", { x: -10, y: `${down(tick)}%` }, y.format(tick)),
  ];
  const foot = (tick) =>
    svg("text.x-tick", { x: `${across(tick)}%`, y: "100%", dy: 22 }, x.format(tick));
  return h(
    `div.chart.${shape}`,
    y.title && h("p.hint", y.title),
    h(
      "div.chart-area",
      svg(
        "svg",
        { role: "img", "aria-label": description },
        y.ticks.map(rule),
        x.ticks.map(foot),
        draw(across, down),
      ),
    ),
    x.title && h("p.hint.centred", x.title),
  );
}

/** An axis with round ticks that covers all the values. */
export function axisCovering(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const roughStep = (high - low || 1) / 4;
  const magnitude = 10 ** Math.floor(Math.log10(roughStep));
  const step = [1, 2, 5, 10].map((factor) => factor * magnitude).find((size) => size >= roughStep);
  const first = Math.floor(low / step);
  const last = Math.max(Math.ceil(high / step), first + 1);
  const ticks = Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
  const format = (tick) => String(Number(tick.toPrecision(6)));
  return { min: ticks[0], max: ticks.at(-1), ticks, format };
}

export function share(value, min, max) {
  return max === min ? 50 : (100 * (value - min)) / (max - min);
}

/** A path in a box of 100 by 100 that is stretched over its parent. */
export function stretched(className, d) {
  const box = { viewBox: "0 0 100 100", preserveAspectRatio: "none" };
  return svg("svg", box, svg(`path.${className}`, { d }));
}

export function through(points) {
  return points
    .map(([x, y], index) => `${index ? "L" : "M"}${x.toFixed(3)} ${y.toFixed(1)}`)
    .join("");
}

export function dot([x, y], title) {
  return svg("circle.dot", { cx: `${x}%`, cy: `${y}%`, r: 4.5 }, title && svg("title", title));
}

/** Pairs of a swatch's class and its meaning. */
export function legend(...entries) {
  const item = ([swatch, meaning]) => h("li", h(`span.swatch.${swatch}`), meaning);
  return h("ul.legend", entries.filter(Boolean).map(item));
}
