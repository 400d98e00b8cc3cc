// All that the class's export holds: recordings with no score, no learner, or one who has left.

import { url, watch } from "../../core/api.js";
import { h, refill } from "../../core/dom.js";
import { card } from "../../parts/layout.js";
import { pagedRecordings } from "../../parts/recording-list.js";

const RECORDINGS_A_PAGE = 8;
const ABOUT =
  "Those by learners who have left, or with no learner, are in the export but not in the figures above.";

export function classRecordingsCard(classId, signal) {
  const element = h("div.slot");
  const query = { for_class: classId, limit: RECORDINGS_A_PAGE };
  let names = new Map();
  let newest = null;

  function speakerOf({ learner }) {
    return learner === null ? "No learner" : (names.get(learner) ?? `${learner} (has left)`);
  }

  function draw(page) {
    newest = page;
    const list = page && pagedRecordings(page, query, speakerOf, signal);
    refill(element, list && card({ title: "Recordings", about: ABOUT }, list));
  }

  return {
    element,
    setNames(members) {
      const isSame = JSON.stringify([...members]) === JSON.stringify([...names]);
      names = members;
      if (!isSame) draw(newest);
    },
    watch: (onTrouble) =>
      watch(url`v1/assessments?for_class=${classId}&limit=${RECORDINGS_A_PAGE}`, {
        signal,
        onChange: draw,
        onTrouble,
      }),
  };
}
