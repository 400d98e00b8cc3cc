// Recognises one WAV file with Microsoft's JavaScript SDK, and prints what the SDK reported.
import { readFileSync } from "node:fs";
import sdk from "microsoft-cognitiveservices-speech-sdk";

const { host, key, token, file, text, language, continuous } = JSON.parse(process.argv[2]);
sdk.Recognizer.enableTelemetry(false);

const config = sdk.SpeechConfig.fromHost(new URL(host), key);
if (token) config.authorizationToken = token;
config.speechRecognitionLanguage = language ?? "en-US";
const audio = sdk.AudioConfig.fromWavFileInput(readFileSync(file));
const recogniser = new sdk.SpeechRecognizer(config, audio);
const assessment = new sdk.PronunciationAssessmentConfig(
  text ?? "",
  sdk.PronunciationAssessmentGradingSystem.HundredMark,
  sdk.PronunciationAssessmentGranularity.Phoneme,
  true,
);
assessment.enableProsodyAssessment = true;
assessment.applyTo(recogniser);

const results = [];
let error = null;
recogniser.recognized = (_, { result }) => {
  if (result.reason !== sdk.ResultReason.RecognizedSpeech) return;
  const scores = sdk.PronunciationAssessmentResult.fromResult(result);
  results.push({ text: result.text, offset: result.offset, overall: scores.pronunciationScore });
};
await new Promise((resolve, reject) => {
  recogniser.sessionStopped = resolve;
  recogniser.canceled = (_, event) => {
    if (event.reason !== sdk.CancellationReason.Error) return;
    error = `${sdk.CancellationErrorCode[event.errorCode]}: ${event.errorDetails}`;
    resolve();
  };
  if (continuous) recogniser.startContinuousRecognitionAsync(undefined, reject);
  else recogniser.recognizeOnceAsync(undefined, reject);
});
console.log(JSON.stringify({ results, error }));
recogniser.close();
