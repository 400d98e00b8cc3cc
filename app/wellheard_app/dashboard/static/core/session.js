// Who is signed in. The cookie itself is HttpOnly: this page only ever sees its CSRF token.

import { askToSignIn } from "../pages/sign-in.js";
import { send } from "./http.js";

export let me = null;
let renewal = null;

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
  try {
    const current = await (await send("GET", "v1/me")).json();
    await send("DELETE", "v1/session", { headers: { "X-CSRF-Token": current.csrf_token } });
  } catch (error) {
    if (error.status !== 401) throw error;
  }
  await startAfresh();
}

async function identify() {
  try {
    return await (await send("GET", "v1/me")).json();
  } catch (error) {
    if (error.status !== 401) throw error;
    return askToSignIn();
  }
}

/** Never settles, so that nothing begun by one person is finished in the name of the next. */
function startAfresh() {
  history.replaceState(null, "", location.pathname);
  location.reload();
  return new Promise(() => {});
}
