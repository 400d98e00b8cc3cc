// The API, as the signed-in user.

import { send } from "./http.js";
import { me, renewSession } from "./session.js";

export { url } from "./http.js";

const POLL_MS = 4000;

export const get = (path, options) => call("GET", path, options);
export const post = (path, json, options) => call("POST", path, { json, ...options });
export const put = (path, json) => call("PUT", path, { json });
export const patch = (path, json) => call("PATCH", path, { json });
export const remove = (path) => call("DELETE", path);

/** Sends a spreadsheet's own bytes, so that the server sees its encoding as it was saved. */
export function postCsv(path, file) {
  return call("POST", path, { body: file, headers: { "Content-Type": "text/csv" } });
}

export async function getBlob(path, signal) {
  return (await request("GET", path, { signal })).blob();
}

/** Awaits `onChange` with the first answer, then calls it with each new one until `signal`. */
export async function watch(path, { signal, onChange, onTrouble }) {
  let etag = null;

  async function check() {
    const headers = etag ? { "If-None-Match": etag } : {};
    const response = await request("GET", path, { headers, signal });
    if (response.status === 304) return;
    await onChange(await response.json());
    etag = response.headers.get("ETag");
  }

  async function keepChecking() {
    while (!signal.aborted) {
      await sleep(POLL_MS);
      if (!document.hidden) await check().then(() => onTrouble(null), onTrouble);
    }
  }

  await check();
  keepChecking();
}

export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

async function call(method, path, options) {
  const response = await request(method, path, options);
  return response.status === 204 ? null : response.json();
}

async function request(method, path, options = {}) {
  const attempt = () => {
    const headers = { ...options.headers, "X-CSRF-Token": me.csrf_token };
    return send(method, path, { ...options, headers });
  };
  try {
    return await attempt();
  } catch (error) {
    // The token goes stale when another tab signs in.
    if (error.status !== 401 && error.code !== "csrf_failed") throw error;
    await renewSession();
    return attempt();
  }
}
