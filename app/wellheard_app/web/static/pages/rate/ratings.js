// The ratings that have been given, newest first, and a way to take one back.

import { get, remove } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { count, dayAndTime } from "../../core/format.js";
import { go, links } from "../../core/navigation.js";
import { me } from "../../core/session.js";
import { askToChange } from "../../parts/dialogs.js";
import { linkButton } from "../../parts/forms.js";
import { card, emptyState, pageHeader } from "../../parts/layout.js";
import { rowButtons, table } from "../../parts/table.js";

const RATINGS_A_PAGE = 50;

const recordingName = ({ learner }) => (learner ? `Recording by ${learner}` : "Recording");
const COLUMNS = [
  {
    label: "Recording",
    cell: (rating) => h("a", { href: links.recording(rating.assessment) }, recordingName(rating)),
  },
  { label: "Rating", cell: (rating) => h("strong", rating.score) },
  { label: "Rater", cell: (rating) => (rating.rater === me.rater ? "You" : rating.rater) },
  { label: "Given", cell: (rating) => dayAndTime(rating.rated_at) },
  rowButtons(recordingName, (rating) => ({ Remove: rating.removable && erase })),
];

export async function ratingsPage(_, signal, parameters) {
  const [offset, isMine] = [Number(parameters.get("offset")), parameters.has("mine")];
  const query = { limit: RATINGS_A_PAGE, offset, rater: isMine && me.rater };
  const { items, total } = await get("v1/ratings", { query, signal });
  const address = (from, mine = isMine) => `${links.ratings}?offset=${from}${mine ? "&mine" : ""}`;
  const onlyMine = h("input", {
    type: "checkbox",
    checked: isMine,
    onchange: () => go(address(0, !isMine)),
  });
  const paging = h(
    "div.actions",
    offset > 0 && linkButton("Newer", address(Math.max(0, offset - RATINGS_A_PAGE))),
    offset + items.length < total && linkButton("Older", address(offset + RATINGS_A_PAGE)),
  );
  const nothing = emptyState({
    picture: "headphones",
    title: "No ratings here",
    text: "Ratings that are given on the Rate page, or imported, are listed here.",
  });
  return [
    pageHeader({ title: "Ratings", above: h("a", { href: links.rate }, "Rate") }),
    card(
      { title: count(total, "rating"), actions: h("label.choice", onlyMine, "Only mine") },
      items.length ? table(COLUMNS, items) : nothing,
      paging,
    ),
  ];
}

function erase({ assessment, rater, score }) {
  askToChange({
    title: `Remove this rating of ${score}?`,
    content: h("p", "The next retraining will not use it. The recording is kept."),
    submit: "Remove",
    style: "danger",
    action: (_, signal) => remove("v1/ratings", { query: { assessment, rater }, signal }),
  });
}
