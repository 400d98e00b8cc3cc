import { get } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { dayAndTime } from "../core/format.js";
import { links } from "../core/navigation.js";
import { scoreWithBand } from "./bands.js";
import { actionButton } from "./forms.js";
import { facts } from "./layout.js";

/** The recordings that fit `query`, newest first and a page at a time; null if there are none. */
export async function recordingList(query, signal) {
  const list = h("ul.recording-list");
  const footer = h("div.slot");

  async function load(page) {
    const answer = await get("v1/assessments", { query: { ...query, page }, signal });
    const rows = answer.items.map((assessment) => row(assessment, !query.learner));
    list.append(...rows);
    fill(footer, answer.next && actionButton("Show older recordings", () => load(answer.next)));
    if (page) rows[0]?.querySelector("a").focus();
  }

  await load();
  return list.hasChildNodes() ? [list, footer] : null;
}

function row(assessment, namesLearner) {
  const { id, text, recorded_at, exercise, learner } = assessment;
  return h(
    "li",
    h(
      "div",
      h("a", { href: links.recording(id) }, text ?? "Free speech"),
      h("p.hint", facts(namesLearner && learner, dayAndTime(recorded_at), exercise)),
    ),
    outcome(assessment),
  );
}

function outcome({ score, state, unscorable }) {
  if (score !== null) return scoreWithBand(score);
  if (state === "failed" || unscorable) return h("span.muted", "Not scored");
  return h("span.muted", state === "done" ? "Word scores only" : "Being scored");
}
