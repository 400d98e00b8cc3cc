import { svg } from "../core/dom.js";

const PATHS = {
  back: "M14.5 6l-6 6 6 6",
  book: "M12 6.5C10 5 7 4.5 4 5v13c3-.5 6 0 8 1.5 2-1.5 5-2 8-1.5V5c-3-.5-6 0-8 1.5zM12 6.5v13",
  comment: "M4.5 5h15v11H11l-4 3.5V16H4.5z",
  next: "M9.5 6l6 6-6 6",
  speaker: "M4 9.5h3.5L12 5.5v13l-4.5-4H4zM15.5 9a4.2 4.2 0 0 1 0 6M18 6.3a8 8 0 0 1 0 11.4",
  star: "M12 3.5l2.6 5.4 5.9.8-4.3 4.1 1 5.9-5.2-2.8-5.2 2.8 1-5.9-4.3-4.1 5.9-.8z",
  check: "M5 12.5l4.5 4.5L19 7.5",
  down: "M7 7l10 10M17 9v8H9",
  download: "M12 4v11M7.5 10.5L12 15l4.5-4.5M5 19.5h14",
  headphones:
    "M4 16v-3a8 8 0 0 1 16 0v3M4 15h3.5v5H5a1 1 0 0 1-1-1zM20 15h-3.5v5H19a1 1 0 0 0 1-1z",
  info: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 11v5.5M12 7.5v.1",
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21",
  pause: "M8.5 5.5v13M15.5 5.5v13",
  people:
    "M9 4.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7M2.5 20a6.5 5.5 0 0 1 13 0M16 4.7a3.5 3.5 0 0 1 0 6.6M18 15a5.5 5.5 0 0 1 3.5 5",
  play: "M8 5.5v13l10.5-6.5z",
  plus: "M12 5v14M5 12h14",
  sliders: "M4 7h9M18 7h2M4 17h2M11 17h9M15.5 4.5v5M8.5 14.5v5",
  stop: "M7 7h10v10H7z",
  up: "M7 17L17 7M9 7h8v8",
  upload: "M12 15V4M7.5 8.5L12 4l4.5 4.5M5 19.5h14",
  warning: "M12 4l9 16H3zM12 10.5v4M12 17.3v.1",
};

/** A picture beside a label. It never carries meaning alone, so screen readers skip it. */
export function icon(name) {
  const attributes = { viewBox: "0 0 24 24", "aria-hidden": "true", "data-icon": name };
  return svg("svg.icon", attributes, svg("path", { d: PATHS[name] }));
}
