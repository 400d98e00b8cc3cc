import { url } from "./http.js";

export const links = {
  home: "#/",
  classes: "#/classes",
  learners: "#/learners",
  rate: "#/rate",
  ratings: "#/ratings",
  class: (id) => url`#/classes/${id}`,
  learner: (id) => url`#/learners/${id}`,
  recording: (id) => url`#/recordings/${id}`,
  record: (learnerId) => (learnerId ? url`#/record/${learnerId}` : "#/record"),
  recordAgain: (assessmentId) => url`#/record?again=${assessmentId}`,
  homework: (classId) => (classId ? url`#/homework/${classId}` : "#/homework"),
  assignment: (id) => url`#/assignments/${id}`,
  editAssignment: (id) => url`#/set-homework/${id}`,
  newAssignment: (parameters) => `#/set-homework?${new URLSearchParams(parameters)}`,
  learnerLinks: (classId) => url`#/links/${classId}`,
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
