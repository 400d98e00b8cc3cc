// The score, or any one measure, over time.

import { get, url } from "../../core/api.js";
import { fill, h, svg } from "../../core/dom.js";
import { count, day, dayAndTime, fixed, mean, measured, timeOfDay } from "../../core/format.js";
import { go, links } from "../../core/navigation.js";
import { bandGuide, calibration } from "../../parts/bands.js";
import {
  SCORE_AXIS,
  axisCovering,
  chart,
  dot,
  legend,
  stretched,
  through,
} from "../../parts/chart.js";
import { labelled, select } from "../../parts/forms.js";
import { card, errorNotice } from "../../parts/layout.js";

// As many as the API gives in one answer.
export const MOST_POINTS = 2000;
const TICK_PLACES = [0.06, 0.5, 0.94];

export function progressCard(allProgress, signal) {
  const { learner, measures, exercises, model } = allProgress;
  const picture = h("div.stack");
  const measureChoices = [
    ["", "Overall score"],
    ...measures.map((each) => [each.name, each.label]),
  ];
  const exerciseChoices = [["", "All exercises"], ...exercises.map((name) => [name, name])];
  const measure = select(measureChoices, "", { onchange: draw });
  const exercise = select(exerciseChoices, "", { onchange: load });
  let shown = allProgress;

  function draw() {
    fill(
      picture,
      progressChart(
        shown.points,
        measures.find((each) => each.name === measure.value),
      ),
      shown.more &&
        h("p.hint", `The chart shows only the latest ${count(MOST_POINTS, "recording")}.`),
    );
  }

  async function load() {
    const query = { exercise: exercise.value, limit: MOST_POINTS };
    try {
      const answer = await get(url`v1/learners/${learner}/progress`, { query, signal });
      if (query.exercise !== exercise.value) return;
      shown = answer;
      draw();
    } catch (error) {
      fill(picture, errorNotice(error));
    }
  }

  draw();
  return card(
    {
      title: "Progress",
      about: "All scored by today’s model, so that retraining never looks like progress.",
    },
    h(
      "div.field-row",
      labelled("Show", measure),
      exercises.length > 0 && labelled("Exercise", exercise),
    ),
    picture,
    calibration(model),
    bandGuide(),
  );
}

function progressChart(points, measure) {
  // A recording from before an upgrade can lack a newer measure.
  if (measure) points = points.filter((point) => measure.name in point.measures);
  if (!points.length)
    return h("p.muted", "Nothing to chart yet. A score needs three words or more.");
  const print = measure ? measured : (score) => fixed(score, 1);
  const marks = points.map((point) => ({
    id: point.assessment,
    time: Date.parse(point.recorded_at),
    value: measure ? point.measures[measure.name] : point.score,
  }));
  const days = dailyAverages(marks);
  const values = marks.map((mark) => mark.value);
  const y = measure
    ? { ...axisCovering([...values, ...measure.native_range]), title: measure.unit }
    : SCORE_AXIS;
  const story = tell(days, print);

  const draw = (across, down) => {
    const place = ({ time, value }) => [across(time), down(value)];
    const linkedDot = (mark) =>
      svg(
        "g.linked",
        { onclick: () => go(links.recording(mark.id)) },
        dot(place(mark), `${dayAndTime(mark.time)}: ${print(mark.value)}`),
      );
    return [
      measure && nativeBand(measure.native_range, down),
      stretched("line", through(days.map(place))),
      marks.map(linkedDot),
    ];
  };
  return [
    h("p", story, measure && ` ${explain(measure)}`),
    chart({ x: timeAxis(marks, days.length), y, description: story }, draw),
    legend(
      ["dot", "A recording"],
      days.length > 1 && ["line", "Each day’s average"],
      measure && ["native", "Native speakers’ range"],
    ),
  ];
}

function dailyAverages(marks) {
  const days = new Map();
  for (const mark of marks) days.set(day(mark.time), [...(days.get(day(mark.time)) ?? []), mark]);
  return [...days.values()].map((sameDay) => ({
    time: mean(sameDay.map((mark) => mark.time)),
    value: mean(sameDay.map((mark) => mark.value)),
  }));
}

function timeAxis(marks, dayCount) {
  const [first, last] = [marks[0].time, marks.at(-1).time];
  const format = dayCount > 1 ? day : timeOfDay;
  const times = TICK_PLACES.map((place) => first + place * (last - first));
  const ticks = [...new Map(times.map((time) => [format(time), time])).values()];
  const margin = (last - first) / 50;
  return { min: first - margin, max: last + margin, ticks, format };
}

function nativeBand([low, high], down) {
  return svg("rect.native", {
    width: "100%",
    y: `${down(high)}%`,
    height: `${down(low) - down(high)}%`,
  });
}

function tell(days, print) {
  const [first, last] = [days[0], days.at(-1)].map(
    (each) => `${print(each.value)} on ${day(each.time)}`,
  );
  return days.length > 1 ? `From ${first} to ${last}.` : `${first}.`;
}

function explain({ meaning, direction }) {
  return `${meaning}; ${direction > 0 ? "higher" : "lower"} is better.`;
}
