// One request, with a failure turned into a sentence that a page can show.

class Problem extends Error {
  constructor({ detail, code, status, rows, conflicts }) {
    super(detail);
    Object.assign(this, { code, status, rows, conflicts });
  }
}

/** A template tag that encodes each id: url`v1/classes/${id}`. */
export function url(strings, ...ids) {
  return String.raw(strings, ...ids.map(encodeURIComponent));
}

/** Whether the same request may well succeed a little later. */
export function isPassing(error) {
  return error.code === "unreachable" || error.status === 429 || error.status >= 500;
}

/** The response, if it is a success or a 304. Anything else is thrown as a Problem. */
export async function send(method, path, options = {}) {
  const { query = {}, json, body, headers = {}, signal, timeout_ms } = options;
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value].flat().map((each) => [name, each]),
  );
  const search = new URLSearchParams(pairs.filter(([, value]) => value));
  const limits = [signal, timeout_ms && AbortSignal.timeout(timeout_ms)].filter(Boolean);
  const response = await fetch(`${path}?${search}`.replace(/\?$/, ""), {
    method,
    signal: AbortSignal.any(limits),
    // A classroom's computer is shared, so nothing about a learner is left on its disk.
    cache: "no-store",
    body: json ? JSON.stringify(json) : body,
    headers: json ? { ...headers, "Content-Type": "application/json" } : headers,
  })
    .then(async (answer) => {
      // Read to the end here, so that an answer that stops half way is a lost connection too.
      await answer.clone().blob();
      return answer;
    })
    .catch(async (error) => {
      if (signal?.aborted) throw error;
      if (body instanceof FormData) await Promise.all([...body.values()].map(checkUnchanged));
      const detail = "Wellheard cannot be reached. Check the connection, and try again.";
      throw new Problem({ code: "unreachable", detail });
    });
  if (response.ok || response.status === 304) return response;

  const { status } = response;
  const fromProxy = { status, detail: `The server answered with error ${status}. Try again.` };
  throw new Problem({ ...fromProxy, ...(await response.json().catch(() => null)) });
}

/** A browser refuses to read a file that was saved again or moved after it was chosen. */
export async function checkUnchanged(file) {
  if (!(file instanceof File)) return;
  try {
    await file.slice(0, 1).arrayBuffer();
  } catch {
    const detail = `“${file.name}” has changed or moved since you chose it. Choose it again.`;
    throw new Problem({ code: "file_changed", detail });
  }
}

/** For the `Idempotency-Key` header. `crypto.randomUUID` is missing over plain HTTP. */
export function newIdempotencyKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
