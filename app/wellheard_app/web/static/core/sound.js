// Plays one thing at a time: the model voice, or a stretch of a recording.

const LONGEST_REQUEST = 400;
const MOST_WAITS = 10;

// One element for everything, since a phone lets a page play only on an element that a tap woke.
const audio = new Audio();
const said = new Map();
let current = new AbortController();

/** Stops what is playing. The signal aborts when something else begins. Call it in the tap. */
export function takeOverSound() {
  current.abort();
  current = new AbortController();
  audio.load();
  return current.signal;
}

/** Resolves when it has been played, or stopped. */
export async function play(blob, signal, from = 0, to = Infinity) {
  if (signal.aborted) return;
  URL.revokeObjectURL(audio.src);
  audio.src = URL.createObjectURL(blob);
  audio.currentTime = from;
  await audio.play();
  // The element's own `timeupdate` comes too seldom to stop after one word.
  while (!signal.aborted && !audio.paused) {
    if (audio.currentTime >= to) audio.pause();
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

/** `request` holds a `text`, and perhaps an `accent` and a `speed`. `post` sends it as the user. */
export async function say(request, post, signal = takeOverSound()) {
  const fetchPart = (text) => modelVoice({ ...request, text }, post);
  const parts = inParts(request.text);
  for (const [index, part] of parts.entries()) {
    if (signal.aborted) return;
    const blob = await fetchPart(part);
    if (parts[index + 1]) fetchPart(parts[index + 1]).catch(() => {});
    await play(blob, signal);
  }
}

function modelVoice(request, post) {
  const key = JSON.stringify(request);
  if (!said.has(key)) {
    said.set(key, fetchSpeech(request, post));
    said.get(key).catch(() => said.delete(key));
  }
  return said.get(key);
}

async function fetchSpeech(json, post) {
  for (let waits = 0; ; waits++) {
    try {
      return await (await post("v1/speech", { json })).blob();
    } catch (error) {
      // The server waited as long as it will, while the voice was being downloaded.
      if (error.code !== "voice_not_ready" || waits === MOST_WAITS) throw error;
    }
  }
}

/** A long text is said a sentence at a time, so that it starts at once. */
function inParts(text) {
  if (text.length <= LONGEST_REQUEST) return [text];
  const sentences = new Intl.Segmenter("en", { granularity: "sentence" }).segment(text);
  return [...sentences].map(({ segment }) => segment).filter((part) => /[\p{L}\p{N}]/u.test(part));
}

addEventListener("hashchange", takeOverSound);
