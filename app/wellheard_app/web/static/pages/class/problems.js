// What to teach the whole class, and who could practise together.

import { h } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { links } from "../../core/navigation.js";
import { linkButton } from "../../parts/forms.js";
import { card } from "../../parts/layout.js";
import { describeConfusion, weakSoundList } from "../../parts/sounds.js";

const CONFUSIONS_SHOWN = 3;
const LEARNERS_NAMED = 5;

export function sharedProblemsCard({ class: classId, weakest, recordings }, names) {
  const whoHasIt = ({ learners, phone }) =>
    h(
      "p.hint",
      "Hardest for ",
      learnerLinks(learners.slice(0, LEARNERS_NAMED), names, phone),
      learners.length > LEARNERS_NAMED && ` and ${learners.length - LEARNERS_NAMED} more`,
    );
  const nothing = recordings
    ? "No sound gives the whole class trouble so far."
    : "Once learners have recorded, the sounds that they miss most appear here.";
  return card(
    { title: "Shared problems", about: "The sounds that this class misses most." },
    weakest.length ? weakSoundList(weakest, whoHasIt) : h("p.muted", nothing),
    weakest.length > 0 &&
      linkButton(
        "Set homework on these",
        links.newAssignment({ class: classId, practice: "class" }),
        { picture: "book" },
      ),
  );
}

export function groupsCard({ groups }, names) {
  const item = ({ number, speakers, confusions }) =>
    h(
      "li",
      h(
        "div",
        h("h3", `Group ${number} `, h("span.hint", count(speakers.length, "learner"))),
        h(
          "ul.bullets",
          confusions.slice(0, CONFUSIONS_SHOWN).map((each) => h("li", describeConfusion(each))),
        ),
        h("p.hint", learnerLinks(speakers, names, number)),
      ),
    );
  const nothing =
    "No clear groups yet. They appear when several learners have made enough recordings for their errors to differ.";
  return card(
    { title: "Practice groups", about: "Learners who make like errors." },
    groups.length ? h("ul.item-list", groups.map(item)) : h("p.muted", nothing),
  );
}

function learnerLinks(ids, names, list) {
  return ids.map((id, index) => [
    index > 0 && ", ",
    h("a", { href: links.learner(id), "data-key": `${list}/${id}` }, names.get(id) ?? id),
  ]);
}
