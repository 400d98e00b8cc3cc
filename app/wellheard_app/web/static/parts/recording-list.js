import { get } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { dayAndTime } from "../core/format.js";
import { links } from "../core/navigation.js";
import { scoreWithBand } from "./bands.js";
import { actionButton } from "./forms.js";
import { facts } from "./layout.js";

/** The recordings that fit `query`, newest first and a page at a time; null if there are none. */
export async function recordingList(query, signal) {
  const newest = await get("v1/assessments", { query, signal });
  return pagedRecordings(newest, query, ({ learner }) => !query.learner && learner, signal);
}

/** The same, from the first page of the answer. */
export function pagedRecordings(newest, query, speakerOf, signal) {
  const list = h("ul.recording-list");
  const footer = h("div.slot");

  function add({ items, next }) {
    const rows = items.map((assessment) => row(assessment, speakerOf(assessment)));
    list.append(...rows);
    fill(footer, next && actionButton("Show older recordings", () => load(next)));
    return rows;
  }

  async function load(page) {
    const rows = add(await get("v1/assessments", { query: { ...query, page }, signal }));
    rows[0]?.querySelector("a").focus();
  }

  return add(newest).length ? [list, footer] : null;
}

function row(assessment, speaker) {
  const { id, text, choices, prompt, recorded_at, exercise } = assessment;
  return h(
    "li",
    h(
      "div",
      h(
        "a",
        { href: links.recording(id), "data-key": id },
        text ?? choices?.join(" or ") ?? prompt ?? "Free speech",
      ),
      h("p.hint", facts(speaker, dayAndTime(recorded_at), exercise)),
    ),
    outcome(assessment),
  );
}

function outcome({ score, state, unscorable }) {
  if (score !== null) return scoreWithBand(score);
  if (state === "failed" || unscorable) return h("span.muted", "Not scored");
  return h("span.muted", state === "done" ? "Word scores only" : "Being scored");
}
