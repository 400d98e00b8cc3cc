// Shows the page that the address names. Ids stay after the "#", so no proxy logs them from here.

import { get } from "./core/api.js";
import { fill } from "./core/dom.js";
import { links } from "./core/navigation.js";
import { confirmLeaving } from "./core/unsaved.js";
import { adminPage } from "./pages/admin/page.js";
import { classPage } from "./pages/class/page.js";
import { editorPage } from "./pages/homework/editor.js";
import { gridPage } from "./pages/homework/grid.js";
import { linksPage } from "./pages/homework/links.js";
import { homeworkPage } from "./pages/homework/page.js";
import { directoryPage } from "./pages/learner/directory.js";
import { learnerPage } from "./pages/learner/page.js";
import { ratePage } from "./pages/rate/page.js";
import { ratingsPage } from "./pages/rate/ratings.js";
import { recordPage } from "./pages/record/page.js";
import { recordingPage } from "./pages/recording/page.js";
import { failure } from "./parts/layout.js";
import { markSection } from "./top-bar.js";

// A page is an async function of its id, a signal that aborts when the user leaves it, and
// the parameters of its address.
const PAGES = new Map([
  ["classes", classPage],
  ["learners", (id, signal) => (id ? learnerPage(id, signal) : directoryPage(signal))],
  ["homework", homeworkPage],
  ["set-homework", editorPage],
  ["assignments", gridPage],
  ["links", linksPage],
  ["recordings", recordingPage],
  ["record", recordPage],
  ["rate", ratePage],
  ["ratings", ratingsPage],
  ["admin", adminPage],
]);

let visit = new AbortController();

export function startRouter(main) {
  addEventListener("hashchange", (event) => {
    if (!confirmLeaving()) return history.pushState(null, "", event.oldURL);
    show(main, { arriving: true });
  });
  addEventListener("refresh", () => show(main, { arriving: false }));
  show(main, { arriving: true });
}

async function show(main, { arriving }) {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const [path, search] = location.hash.split("?");
  const [, section, id] = path.split("/");
  markSection(section);
  main.ariaBusy = "true";
  const content = await build(section, id, signal, new URLSearchParams(search)).catch(failure);
  if (signal.aborted) return;

  fill(main, content);
  main.ariaBusy = "false";
  const heading = main.querySelector("h1");
  document.title = `${heading.textContent} · Wellheard`;
  if (arriving) scrollTo(0, 0);
  if (arriving || document.activeElement === document.body) {
    heading.focus({ preventScroll: true });
  }
}

async function build(section, id, signal, parameters) {
  if (PAGES.has(section))
    return PAGES.get(section)(id && decodeURIComponent(id), signal, parameters);
  const classes = await get("v1/classes", { signal });
  location.replace(classes.items.length ? links.classes : links.record());
  visit.abort();
}
