// The browser's microphone.

// The browser's clean-up for calls dulls hissed sounds and evens out stress, which are scored.
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const TROUBLES = {
  NotAllowedError:
    "The browser is not allowed to use the microphone. Allow it beside the address bar, or choose a file.",
  NotFoundError: "No microphone was found. Plug one in, or choose a file.",
  NotReadableError: "Another program is using the microphone. Close it, or choose a file.",
};

/** Starts recording. `finished` resolves with the audio after `stop`, or if the device goes. */
export async function openMicrophone() {
  if (!navigator.mediaDevices) {
    throw new Error(
      "Browsers allow the microphone only over HTTPS or on localhost. You can still choose a file.",
    );
  }
  const stream = await navigator.mediaDevices
    .getUserMedia({ audio: UNPROCESSED })
    .catch((error) => {
      throw new Error(TROUBLES[error.name] ?? `The microphone did not start: ${error.message}`);
    });
  const context = new AudioContext();
  const analyser = context.createAnalyser();
  context.createMediaStreamSource(stream).connect(analyser);
  const samples = new Float32Array(analyser.fftSize);

  const recorder = new MediaRecorder(stream);
  const finished = new Promise((resolve) => {
    recorder.addEventListener("dataavailable", (event) => {
      for (const track of stream.getTracks()) track.stop();
      context.close();
      resolve(event.data);
    });
  });
  recorder.start();

  /** From 0 to 1. */
  function level() {
    analyser.getFloatTimeDomainData(samples);
    return Math.sqrt(Math.min(1, Math.max(...samples)));
  }

  return { finished, level, stop: () => recorder.stop() };
}
