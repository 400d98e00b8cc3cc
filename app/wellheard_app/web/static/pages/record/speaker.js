// Whose recording it is. With no learners in the school yet, there is nothing to ask.

import { get, url } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { byName, nameOf } from "../../core/format.js";
import { LABEL, field, labelled, options, select } from "../../parts/forms.js";
import { errorNotice } from "../../parts/layout.js";

// Kept from one recording to the next, for a teacher who is going round the class.
const remembered = { class: "", exercise: "" };

/** With an `earlier` assessment, it starts from that one's learner, class and exercise. */
export async function speakerFields(learnerId, earlier, signal) {
  if (earlier) {
    learnerId = earlier.learner;
    Object.assign(remembered, { class: earlier.class ?? "", exercise: earlier.exercise ?? "" });
  }
  // An earlier recording's learner may have left the class since.
  const orNobody = (error) => (earlier && error.status === 404 ? null : Promise.reject(error));
  const [allClasses, learner] = await Promise.all([
    get("v1/classes", { signal }),
    learnerId && get(url`v1/learners/${learnerId}`, { signal }).catch(orNobody),
  ]);
  const classes = allClasses.items.filter((each) => each.learners).sort(byName);
  if (!classes.length && !learner) return null;

  const trouble = h("div.slot");
  const learners = h("select", { name: "learner", required: true });
  const noClass = ["", learner ? "No class" : "None: just trying it"];
  const isElsewhere =
    learner && !(earlier && !earlier.class) && !learner.classes.includes(remembered.class);
  const likeliest = isElsewhere ? learner.classes[0] : remembered.class;
  const schoolClass = select([noClass, ...classes.map(choice)], likeliest, {
    name: "class",
    onchange: () => listLearners().catch((error) => fill(trouble, errorNotice(error))),
  });
  const learnerField = labelled("Learner", learners);
  const exerciseField = field("Exercise (optional)", {
    ...LABEL,
    name: "exercise",
    value: remembered.exercise,
    oninput: (event) => (remembered.exercise = event.target.value),
  });

  async function listLearners() {
    const classId = schoolClass.value;
    remembered.class = classId;
    fill(trouble);
    fill(learners);
    learnerField.hidden = exerciseField.hidden = learners.disabled = !classId && !learner;
    exerciseField.querySelector("input").disabled = learners.disabled;
    const members = classId
      ? (await get(url`v1/classes/${classId}/summary`, { signal })).learners
      : [learner].filter(Boolean);
    if (classId !== schoolClass.value) return;
    fill(learners, options([["", "Choose…"], ...members.sort(byName).map(choice)], learnerId));
  }

  await listLearners();
  return [h("div.field-row", labelled("Class", schoolClass), learnerField, exerciseField), trouble];
}

function choice(thing) {
  return [thing.id, nameOf(thing)];
}
