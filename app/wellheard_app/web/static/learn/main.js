// The learner's page: their homework, or one item of it. The address is always their link.

import { fill, h } from "../core/dom.js";
import { takeOverSound } from "../core/sound.js";
import { guardUnsaved } from "../core/unsaved.js";
import { button } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { easyMessage, get } from "./api.js";
import { homeView } from "./home.js";
import { couldLoseTakes, openOutbox } from "./outbox.js";
import { taskView } from "./task.js";

// Past this, a slow connection does not hold the learner up: the last answer is shown.
const PATIENCE_MS = 3000;

const main = document.querySelector("main");
let homework = null;
let visit = new AbortController();

/** Opens an item by its id, or the list with none. */
function open(item) {
  history.pushState({ item }, "");
  show();
}

async function show() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  takeOverSound();
  main.ariaBusy = "true";
  const content = await build(signal).catch(troubleView);
  if (signal.aborted) return;
  fill(main, content);
  main.ariaBusy = "false";
  scrollTo(0, 0);
  main.querySelector("h1").focus({ preventScroll: true });
}

async function build(signal) {
  const isFirst = !homework;
  try {
    homework = await get("v1/me/assignments", isFirst ? {} : { timeout_ms: PATIENCE_MS });
  } catch (error) {
    if (isFirst || error.status === 401) throw error;
  }
  if (isFirst) await openOutbox(homework);
  const isOpen = (item) => item.id === history.state?.item;
  const assignment = homework.items.find((each) => each.items.some(isOpen));
  const context = { learner: homework.learner, open, refresh: show, signal };
  return assignment
    ? taskView(assignment, assignment.items.find(isOpen), context)
    : homeView(homework, context);
}

function troubleView(error) {
  return h(
    "div.empty",
    h("span.empty-picture", icon("warning")),
    h("h1", { tabindex: -1 }, "Sorry!"),
    h("p", easyMessage(error)),
    error.status !== 401 && button("Try again", show, { style: "primary" }),
  );
}

guardUnsaved(couldLoseTakes, new AbortController().signal);
addEventListener("popstate", show);
// Another learner's link, opened in the same tab, differs only after the "#".
addEventListener("hashchange", () => location.reload());
show();
