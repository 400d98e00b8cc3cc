// Takes wait here until the server has them. They outlast a lost connection and a closed tab.

import { isPassing, newIdempotencyKey } from "../core/http.js";
import { post } from "./api.js";

const RETRY_MS = 4000;
const UPLOAD_TIMEOUT_MS = 120_000;
// A take that its learner never comes back for must not stay on a shared computer for ever.
const KEPT_MS = 30 * 24 * 3600 * 1000;

/** Fires "change", and "sent" or "refused" with the take and its outcome as the `detail`. */
export const outbox = new EventTarget();

let takes = [];
let isSending = false;
let isStuck = false;

// Some browsers have no storage in a private window. A take then lasts as long as the tab.
const database = new Promise((resolve) => {
  const opening = indexedDB.open("wellheard-outbox");
  opening.onupgradeneeded = () => opening.result.createObjectStore("takes", { keyPath: "key" });
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => resolve(null);
}).catch(() => null);

/** Picks up what this learner left unsent on an earlier visit, but not for another link's items. */
export async function openOutbox({ learner, items: assignments }) {
  const items = new Set(assignments.flatMap((each) => each.items.map((item) => item.id)));
  const isOwn = (take) => take.learner === learner && items.has(take.item);
  const stored = (await inStore((store) => store.getAll())) ?? [];
  const isOld = (take) => !isOwn(take) && take.made < Date.now() - KEPT_MS;
  for (const take of stored.filter(isOld)) await inStore((store) => store.delete(take.key));
  takes = stored
    .filter(isOwn)
    .map((take) => ({ ...take, isStored: true }))
    .sort((first, second) => first.made - second.made);
  sendAll();
}

export async function addTake(learner, item, blob) {
  const take = {
    key: newIdempotencyKey(),
    learner,
    item,
    made: Date.now(),
    audio: await blob.arrayBuffer(),
  };
  take.isStored = (await inStore((store) => store.put(take))) !== undefined;
  takes.push(take);
  outbox.dispatchEvent(new Event("change"));
  sendAll();
}

/** The takes for an item, or for all, and whether the last attempt to send one failed. */
export function waitingTakes(item) {
  return { count: takes.filter((take) => !item || take.item === item).length, isStuck };
}

export function couldLoseTakes() {
  return takes.some((take) => !take.isStored);
}

async function sendAll() {
  if (isSending) return;
  isSending = true;
  while (takes.length && (await sendFirst()));
  isSending = false;
}

async function sendFirst() {
  const [take] = takes;
  const body = new FormData();
  body.append("item", take.item);
  body.append("audio", new Blob([take.audio]));
  const headers = { "Idempotency-Key": take.key };
  let outcome;
  try {
    const answer = await post("v1/assessments", { body, headers, timeout_ms: UPLOAD_TIMEOUT_MS });
    outcome = new CustomEvent("sent", { detail: { take, assessment: await answer.json() } });
  } catch (error) {
    outcome = new CustomEvent("refused", { detail: { take, error } });
    // After a link is replaced, the take waits for the learner's new one.
    if (isPassing(error) || error.status === 401) {
      isStuck = true;
      outbox.dispatchEvent(error.status === 401 ? outcome : new Event("change"));
      return false;
    }
  }
  await inStore((store) => store.delete(take.key));
  takes.shift();
  isStuck = false;
  outbox.dispatchEvent(new Event("change"));
  outbox.dispatchEvent(outcome);
  return true;
}

/** The request's result once it is committed, or undefined if the browser will not store it. */
async function inStore(makeRequest) {
  try {
    const transaction = (await database).transaction("takes", "readwrite");
    const request = makeRequest(transaction.objectStore("takes"));
    return await new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = reject;
    });
  } catch {
    return undefined;
  }
}

addEventListener("online", sendAll);
setInterval(sendAll, RETRY_MS);
