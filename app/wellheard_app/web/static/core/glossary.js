// The library's own words for each measure and sound, so that no label is written twice.

import { send } from "./http.js";

/** By name: `label`, `unit`, `meaning` and `direction` (1 if more is better). */
export const MEASURES = {};

/** By ARPAbet symbol, with like sounds next to each other: `ipa`, `example` and `how`. */
export const SOUNDS = {};

export async function loadGlossary() {
  const { measures, sounds } = await (await send("GET", "dashboard/glossary.json")).json();
  Object.assign(MEASURES, measures);
  Object.assign(SOUNDS, sounds);
}

export function measureLabel(name) {
  return MEASURES[name]?.label ?? name;
}
