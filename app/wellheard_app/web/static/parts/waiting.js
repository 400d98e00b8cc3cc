// Waits for the worker, and says so if the wait is because no worker is ready.

import { poll, sleep, url } from "../core/api.js";
import { fill } from "../core/dom.js";
import { isPassing, send } from "../core/http.js";
import { busyNotice } from "./layout.js";

const WAIT_S = 3;
const JOB_POLL_MS = 700;
const RETRY_MS = 2000;
const NO_ANSWER = "Wellheard is not answering. The work goes on, and this page keeps trying.";
const NO_WORKER =
  "Waiting for the scoring models to load. The first start downloads them, which can take a " +
  "few minutes; the server’s terminal shows how it is going. This page carries on by itself.";

export function isFinished(work) {
  return work.state === "done" || work.state === "failed";
}

/** A sentence if a finished assessment failed or was unscorable, and otherwise null. */
export function whyNotScored({ error, report }) {
  if (error) return error.message;
  return report.status === "unscorable" ? report.message : null;
}

export function waitForReport(assessment, status, signal) {
  const check = () =>
    poll(url`v1/assessments/${assessment.id}`, { query: { wait: WAIT_S }, signal });
  return waitFor(assessment, check, status, "Listening to the recording…");
}

/** The job at `path`, once it is done. A failed job is thrown. */
export async function waitForJob(path, job, status, doing, signal) {
  const check = () => sleep(JOB_POLL_MS).then(() => poll(`${path}/${job.id}`, { signal }));
  const finished = await waitFor(job, check, status, doing);
  if (finished.error) throw new Error(finished.error.message);
  return finished;
}

async function waitFor(work, check, status, doing) {
  const say = (text) => status.textContent !== text && fill(status, busyNotice(text));
  try {
    say(doing);
    while (!isFinished(work)) {
      try {
        work = await check();
      } catch (error) {
        if (!isPassing(error)) throw error;
        say(NO_ANSWER);
        await sleep(RETRY_MS);
        continue;
      }
      say(work.state === "queued" && !(await isReady()) ? NO_WORKER : doing);
    }
    return work;
  } finally {
    fill(status);
  }
}

function isReady() {
  return send("GET", "readyz", { timeout_ms: 1000 * WAIT_S }).then(
    () => true,
    () => false,
  );
}
