// The API, as the signed-in user.

import { checkUnchanged, send } from "./http.js";
import { me, renewSession } from "./session.js";

export { url } from "./http.js";

const POLL_MS = 4000;
const POLL_TIMEOUT_MS = 15_000;
const READ_TIMEOUT_MS = 60_000;
const WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

export const get = (path, options) =>
  call("GET", path, { timeout_ms: READ_TIMEOUT_MS, ...options });
export const poll = (path, options) => get(path, { timeout_ms: POLL_TIMEOUT_MS, ...options });
export const post = (path, json, options) => call("POST", path, { json, ...options });
export const put = (path, json, options) => call("PUT", path, { json, ...options });
export const patch = (path, json, options) => call("PATCH", path, { json, ...options });
export const remove = (path, options) => call("DELETE", path, options);

/** A spreadsheet's own bytes as a request's body, so that the server sees it as it was saved. */
export async function spreadsheetBody(file) {
  await checkUnchanged(file);
  const type = /\.xlsx$/i.test(file.name) ? WORKBOOK : "text/csv";
  return { body: await file.arrayBuffer(), headers: { "Content-Type": type } };
}

export const postForResponse = (path, options) => request("POST", path, options);

export async function getBlob(path, signal) {
  return (await request("GET", path, { signal })).blob();
}

/** Awaits `onChange` with the first answer, then calls it with each new one until `signal`. */
export async function watch(path, { signal, onChange, onTrouble }) {
  let etag = null;

  async function check() {
    const headers = etag ? { "If-None-Match": etag } : {};
    const response = await request("GET", path, { headers, signal, timeout_ms: POLL_TIMEOUT_MS });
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
