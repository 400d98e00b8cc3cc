// One request, with a failure turned into a sentence that a page can show.

class Problem extends Error {
  constructor({ detail, code, status, rows }) {
    super(detail);
    Object.assign(this, { code, status, rows });
  }
}

/** A template tag that encodes each id: url`v1/classes/${id}`. */
export function url(strings, ...ids) {
  return String.raw(strings, ...ids.map(encodeURIComponent));
}

/** The response, if it is a success or a 304. Anything else is thrown as a Problem. */
export async function send(method, path, { query = {}, json, body, headers = {}, signal } = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  const response = await fetch(`${path}?${search}`.replace(/\?$/, ""), {
    method,
    signal,
    // A classroom's computer is shared, so nothing about a learner is left on its disk.
    cache: "no-store",
    body: json ? JSON.stringify(json) : body,
    headers: json ? { ...headers, "Content-Type": "application/json" } : headers,
  }).catch((error) => {
    if (signal?.aborted) throw error;
    const detail = "Wellheard cannot be reached. Check the connection, and try again.";
    throw new Problem({ code: "unreachable", detail });
  });
  if (response.ok || response.status === 304) return response;

  const { status } = response;
  const fromProxy = { status, detail: `The server answered with error ${status}. Try again.` };
  throw new Problem({ ...fromProxy, ...(await response.json().catch(() => null)) });
}
