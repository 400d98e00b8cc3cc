// The confusion matrix as a table. Rows and columns that hold no error are left out.

import { fill, h } from "../../core/dom.js";
import { count, sum } from "../../core/format.js";
import { SOUNDS } from "../../core/glossary.js";
import { legend } from "../../parts/chart.js";
import { button } from "../../parts/forms.js";
import { card } from "../../parts/layout.js";
import { describeConfusion, ipa, soundName } from "../../parts/sounds.js";

const FIRST_ROWS = 10;
// The shares of a sound's occurrences at which a cell turns darker.
const SHADES = [0, 0.1, 0.25, 0.5];
const UNCLEAR = "unclear";

export const NONE_COUNTED =
  "No sounds have been counted yet. They are counted in readings of a text, and in free speech that is clear enough to be sure of its words.";

export function heatMapCard(sounds) {
  const title = "Which sounds get confused";
  const rows = errorRows(sounds);
  const nothing = sounds.recordings ? "No sound has been heard as another so far." : NONE_COUNTED;
  if (!rows.length) return card({ title }, h("p.muted", nothing));

  const worst = rows.toSorted((first, second) => second.missed - first.missed).slice(0, FIRST_ROWS);
  let shown = rows.filter((row) => worst.includes(row));
  const area = h("div", { tabindex: -1, role: "group", "aria-label": "Heat map" });
  const showAll = button(`Show all ${rows.length} rows`, () => {
    shown = rows;
    draw();
    area.focus();
    showAll.remove();
  });

  function draw() {
    fill(area, heatMap(shown));
    if (area.scrollWidth > area.clientWidth) fill(area, packedMap(shown));
  }

  // It has no height, so only a change of width draws the map again.
  const ruler = h("div");
  new ResizeObserver(draw).observe(ruler);
  return card(
    { title, about: "Each row is a sound that was meant. Its cells count what was heard instead." },
    h("div", ruler, area),
    legend(
      ["shade-1", "Once, or under 10% of the time"],
      ["shade-2", "10% or more"],
      ["shade-3", "25% or more"],
      ["shade-4", "Half or more"],
    ),
    rows.length > FIRST_ROWS && h("div", showAll),
  );
}

/** `errors` is by the phone heard, with null for a dropped sound. The null row is added sounds. */
function errorRows({ phones, ipa: written, matrix, unnamed }) {
  const symbols = new Map(phones.map((phone, index) => [phone, written[index]]));
  const everySound = sum(matrix.flat());
  const rows = [...Object.keys(SOUNDS), null].map((expected) => {
    const index = phones.indexOf(expected);
    const counts = [
      ...phones.map((heard, column) => [heard, matrix[index][column]]),
      [UNCLEAR, unnamed[index]],
    ];
    const errors = new Map(counts.filter(([heard, times]) => times && heard !== expected));
    const total = expected ? sum(counts.map(([, times]) => times)) : everySound;
    return { expected, symbols, errors, total, missed: sum([...errors.values()]) };
  });
  return rows.filter((row) => row.missed);
}

function heatMap(rows) {
  const columns = [null, UNCLEAR, ...Object.keys(SOUNDS)].filter((heard) =>
    rows.some((row) => row.errors.has(heard)),
  );
  return mapTable(
    rows,
    columns.map((heard) => heading(heard, rows[0].symbols.get(heard))),
    (row) => columns.map((heard) => cell(row, heard)),
  );
}

/** For a card too narrow for a column each: a row holds only the sounds that were heard. */
function packedMap(rows) {
  const name = (heard) => rows[0].symbols.get(heard) ?? (heard ? "Unclear" : "Dropped");
  const tiles = (row) =>
    [...row.errors]
      .sort(([, first], [, second]) => second - first)
      .map(([heard, times]) =>
        cell(row, heard, "span.chip", [h("b.ipa", name(heard)), ` ${times}`]),
      );
  return mapTable(rows, h("th", { scope: "col" }, "Heard instead"), (row) =>
    h("td.packed", h("div.chips", tiles(row))),
  );
}

function mapTable(rows, headings, cellsOf) {
  const line = (row) =>
    h(
      "tr",
      h(
        "th",
        { scope: "row" },
        row.expected
          ? [
              h("b.ipa", ipa(row.expected, row.symbols.get(row.expected))),
              ` ${SOUNDS[row.expected].example}`,
            ]
          : "Added",
      ),
      h("td.total", row.expected ? `${row.missed} of ${row.total}` : row.missed),
      cellsOf(row),
    );
  return h(
    "table.heat-map",
    h(
      "thead",
      h(
        "tr",
        h("th", { scope: "col" }, "Meant"),
        h("th.total", { scope: "col" }, "Missed"),
        headings,
      ),
    ),
    h("tbody", rows.map(line)),
  );
}

function heading(heard, symbol) {
  if (heard in SOUNDS)
    return h("th.ipa", { scope: "col", title: soundName(heard, symbol) }, symbol);
  return h("th.worded", { scope: "col" }, heard ? "Unclear" : "Dropped");
}

function cell({ expected, errors, total }, heard, selector = "td", label = null) {
  const times = errors.get(heard);
  if (!times) return h("td");
  // One slip in a rare sound would otherwise be the darkest cell of all.
  const shade = times === 1 ? 1 : SHADES.findLastIndex((least) => times / total >= least) + 1;
  const what = heard === UNCLEAR ? "unclear" : describeConfusion({ expected, heard });
  return h(
    `${selector}.shade-${shade}`,
    { title: `${what}: ${count(times, "time")}` },
    label ?? times,
  );
}
