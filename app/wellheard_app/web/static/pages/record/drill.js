// Minimal pairs for the sounds that the chosen learner gets wrong.

import { get, url } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { button } from "../../parts/forms.js";
import { errorNotice } from "../../parts/layout.js";

const COMMON_PAIRS = [
  ["ship", "sheep"],
  ["think", "sink"],
  ["right", "light"],
  ["vote", "boat"],
  ["bad", "bed"],
];

/** With `earlier` choices, as when a recording is made again, those come first. */
export function createDrill(earlier) {
  const shown = h("div.stack", { "aria-live": "polite" });
  const element = h(
    "fieldset",
    shown,
    h("div.actions.end", button("Another pair", next, { style: "quiet" })),
  );
  let [pairs, about, learner] = [COMMON_PAIRS, "", undefined];

  function next() {
    pairs = [...pairs.slice(1), pairs[0]];
    draw();
  }

  function draw() {
    const [target, ...rivals] = pairs[0];
    fill(
      shown,
      h("p.prompt.drill", "Say ", h("strong", target), `, not ${rivals.join(" or ")}.`),
      h("p.hint", about),
      pairs[0].map((value) => h("input", { type: "hidden", name: "choices", value })),
    );
  }

  async function setLearner(id, signal) {
    if (id === learner) return;
    learner = id;
    let trouble = null;
    const practice =
      id &&
      (await get(url`v1/learners/${id}/practice`, { signal }).catch(
        (error) => void (trouble = error),
      ));
    if (id !== learner) return;
    const own = (practice?.items ?? []).flatMap(({ choices }) => (choices ? [choices] : []));
    const isNew = (pair) => pair.join() !== earlier?.join();
    pairs = [earlier, ...(own.length ? own : COMMON_PAIRS).filter(isNew)].filter(Boolean);
    about = own.length
      ? "These pairs come from this learner’s weakest sounds."
      : "Many learners mix these up. Once a learner has weak sounds, their own pairs appear here.";
    draw();
    if (trouble) shown.append(errorNotice(trouble));
  }

  draw();
  return { element, setLearner };
}
