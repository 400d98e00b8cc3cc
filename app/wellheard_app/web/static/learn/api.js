// The API, as the learner whose link this is. The token stays after the "#", which is never sent.

import { send } from "../core/http.js";

const TIMEOUT_MS = 30_000;
const token = location.hash.slice(1);

export async function request(method, path, options = {}) {
  if (!/^[\w-]+$/.test(token)) throw Object.assign(new Error(), { status: 401 });
  const headers = { ...options.headers, Authorization: `Bearer ${token}` };
  return send(method, path, { timeout_ms: TIMEOUT_MS, ...options, headers });
}

export const post = (path, options) => request("POST", path, options);
export const get = async (path, options) => (await request("GET", path, options)).json();

/** What went wrong, in easy English. */
export function easyMessage(error) {
  if (error.status === 401) return "This link does not work. Ask your teacher for a new link.";
  if (error.status === 404)
    return "Your teacher changed this homework. Go back, and open it again.";
  if (error.code === "unreachable") return "There is no internet. Please try again soon.";
  if (error.code?.startsWith("audio_"))
    return "We could not hear that recording. Please try again.";
  return "Something went wrong. Please try again.";
}
