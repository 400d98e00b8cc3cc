import { url } from "./http.js";

export const links = {
  home: "#/",
  classes: "#/classes",
  rate: "#/rate",
  class: (id) => url`#/classes/${id}`,
  learner: (id) => url`#/learners/${id}`,
  recording: (id) => url`#/recordings/${id}`,
  record: (learnerId) => (learnerId ? url`#/record/${learnerId}` : "#/record"),
  admin: (tab) => url`#/admin/${tab}`,
};

export function go(link) {
  if (location.hash === link) refresh();
  else location.hash = link;
}

/** Builds the open page again from fresh data. */
export function refresh() {
  dispatchEvent(new Event("refresh"));
}
