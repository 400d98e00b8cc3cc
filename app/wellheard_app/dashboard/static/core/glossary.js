// The library's own words for each measure and sound, so that no label is written twice.

import { send } from "./http.js";

const glossary = await (await send("GET", "dashboard/glossary.json")).json();

/** By name: `label`, `unit`, `meaning` and `direction` (1 if more is better). */
export const MEASURES = glossary.measures;

/** By ARPAbet symbol, with like sounds next to each other: `ipa`, `example` and `how`. */
export const SOUNDS = glossary.sounds;

export function measureLabel(name) {
  return MEASURES[name]?.label ?? name;
}
