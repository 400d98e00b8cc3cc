import { h } from "../core/dom.js";
import { actionButton } from "./forms.js";

/**
 * A table whose first column names each row. On a phone, each row becomes a block.
 * A column has a `label` and a `cell` function; `kind` is "number", "wide" or "buttons".
 */
export function table(columns, rows) {
  return h(
    "table.rows",
    h("thead", h("tr", columns.map(heading))),
    h(
      "tbody",
      rows.map((row) =>
        h(
          "tr",
          columns.map((column, index) => cell(column, row, index === 0)),
        ),
      ),
    ),
  );
}

/** A cell's main line, with a quieter one beneath. */
export function twoLines(first, second) {
  return [h("div", first), second && h("div.hint", second)];
}

/** A column of buttons. `actionsOf(row)` maps each label to a function of the row, or to false. */
export function rowButtons(nameOf, actionsOf) {
  const cell = (row) => {
    const options = { style: "quiet", about: nameOf(row) };
    const actions = Object.entries(actionsOf(row)).filter(([, action]) => action);
    return actions.map(([label, action]) => actionButton(label, () => action(row), options));
  };
  return { label: "Actions", kind: "buttons", cell };
}

function heading({ label, kind, control, sorted }) {
  const text = kind === "buttons" ? h("span.unseen", label) : label;
  return h("th", { scope: "col", class: kind, "aria-sort": sorted }, control ?? text);
}

function cell(column, row, namesRow) {
  if (namesRow) return h("th", { scope: "row" }, column.cell(row));
  return h("td", { class: column.kind, "data-label": column.label }, column.cell(row));
}
