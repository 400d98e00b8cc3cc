// Who is signed in. The cookie itself is HttpOnly: this page only ever sees its CSRF token.

import { askToSignIn } from "../pages/sign-in.js";
import { send } from "./http.js";
import { abandonUnsaved, confirmLeaving } from "./unsaved.js";

export let me = null;
let renewal = null;

// Tabs share one cookie, so each must stop showing learners when another signs out.
const otherTabs = new BroadcastChannel("session");
otherTabs.addEventListener("message", ({ data }) => {
  if (me && data.rater !== me.rater) startAfresh();
});

export function isAdmin() {
  return me.role === "admin";
}

export async function startSession() {
  me = await identify();
}

/** Signs in again over the open page, so that a recording or a rating in hand is not lost. */
export function renewSession() {
  renewal ??= identify()
    .then((next) => {
      if (next.role !== me.role || next.rater !== me.rater) return startAfresh();
      me = next;
    })
    .finally(() => (renewal = null));
  return renewal;
}

export async function signOut() {
  if (!confirmLeaving()) return;
  try {
    const current = await (await send("GET", "v1/me")).json();
    await send("DELETE", "v1/session", { headers: { "X-CSRF-Token": current.csrf_token } });
  } catch (error) {
    if (error.status !== 401) throw error;
  }
  otherTabs.postMessage({ rater: null });
  await startAfresh();
}

async function identify() {
  try {
    return await (await send("GET", "v1/me")).json();
  } catch (error) {
    if (error.status !== 401) throw error;
    const person = await askToSignIn();
    otherTabs.postMessage({ rater: person.rater });
    return person;
  }
}

/** Never settles, so that nothing begun by one person is finished in the name of the next. */
function startAfresh() {
  abandonUnsaved();
  document.body.replaceChildren();
  history.replaceState(null, "", location.pathname);
  location.reload();
  return new Promise(() => {});
}
