// Shows the page that the address names. Ids stay after the "#", so no proxy logs them from here.

import { get } from "./core/api.js";
import { fill } from "./core/dom.js";
import { links } from "./core/navigation.js";
import { adminPage } from "./pages/admin/page.js";
import { classPage } from "./pages/class/page.js";
import { learnerPage } from "./pages/learner/page.js";
import { ratePage } from "./pages/rate/page.js";
import { recordPage } from "./pages/record/page.js";
import { recordingPage } from "./pages/recording/page.js";
import { failure } from "./parts/layout.js";
import { markSection } from "./top-bar.js";

// A page is an async function of its id and of a signal that aborts when the user leaves it.
const PAGES = new Map([
  ["classes", classPage],
  ["learners", learnerPage],
  ["recordings", recordingPage],
  ["record", recordPage],
  ["rate", ratePage],
  ["admin", adminPage],
]);

let visit = new AbortController();

export function startRouter(main) {
  addEventListener("hashchange", () => show(main, { arriving: true }));
  addEventListener("refresh", () => show(main, { arriving: false }));
  show(main, { arriving: true });
}

async function show(main, { arriving }) {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const [, section, id] = location.hash.split("/");
  markSection(section);
  main.ariaBusy = "true";
  const content = await build(section, id, signal).catch(failure);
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

async function build(section, id, signal) {
  if (PAGES.has(section)) return PAGES.get(section)(id && decodeURIComponent(id), signal);
  const classes = await get("v1/classes", { signal });
  location.replace(classes.items.length ? links.classes : links.record());
  visit.abort();
}
