import { loadGlossary } from "./core/glossary.js";
import { startSession } from "./core/session.js";
import { failure } from "./parts/layout.js";
import { startRouter } from "./router.js";
import { topBar } from "./top-bar.js";

const main = document.querySelector("main");
try {
  await Promise.all([loadGlossary(), startSession()]);
  main.before(topBar());
  startRouter(main);
} catch (error) {
  main.replaceChildren(failure(error));
}
