// Buttons, fields and forms. Whatever calls the server shows that it is busy, and why it failed.

import { fill, h } from "../core/dom.js";
import { icon } from "./icons.js";
import { errorNotice } from "./layout.js";

/** The attributes of a field that takes an id or a name. */
export const LABEL = { maxlength: 100, autocomplete: "off" };

let fieldsMade = 0;

/** `style` is "primary", "quiet" or "danger". `about` tells like buttons in a table apart. */
export function button(label, onclick, { style, picture, about, type = "button" } = {}) {
  const attributes = { type, onclick, "aria-label": about && `${label}: ${about}` };
  return h(selector("button", style), attributes, picture && icon(picture), label);
}

export function linkButton(label, href, { style, picture, download } = {}) {
  return h(selector("a", style), { href, download }, picture && icon(picture), label);
}

export function actionButton(label, action, options) {
  const control = button(label, () => whileBusy(control, action, showToast), options);
  return control;
}

export function submitButton(label, style = "primary") {
  return button(label, null, { style, type: "submit" });
}

/** Calls `action` with the form's values. A failure is shown above its last child, the buttons. */
export function form(action, ...content) {
  const trouble = h("div.slot");
  const element = h("form.stack", content);
  element.lastElementChild.before(trouble);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    fill(trouble);
    const submit = element.querySelector("[type=submit]");
    function showTrouble(error) {
      fill(trouble, errorNotice(error));
      // A browser sends a file as it was when chosen, so a corrected one must be chosen again.
      if (error.code === "file_changed") element.querySelector("[type=file]").value = "";
    }
    whileBusy(submit, () => action(new FormData(element)), showTrouble);
  });
  return element;
}

export function field(label, { hint, ...attributes }) {
  return labelled(label, h("input", attributes), hint);
}

export function labelled(label, control, hint) {
  control.id = `field-${++fieldsMade}`;
  const note = hint && h("p.hint", { id: `${control.id}-hint` }, hint);
  if (note) control.setAttribute("aria-describedby", note.id);
  return h("div.field", h("label", { for: control.id }, label), control, note);
}

/** `choices` are pairs of a value and a label. */
export function select(choices, chosen, attributes = {}) {
  return h("select", attributes, options(choices, chosen));
}

export function options(choices, chosen) {
  return choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
}

export function checkboxes(legend, name, choices, chosen = []) {
  const box = ([value, label]) =>
    h(
      "label.choice",
      h("input", { type: "checkbox", name, value, checked: chosen.includes(value) }),
      label,
    );
  return h("fieldset", h("legend", legend), h("div.choices", choices.map(box)));
}

export function spreadsheetField(label, hint) {
  return field(label, {
    type: "file",
    name: "file",
    accept: ".csv,.tsv,.txt,.xlsx",
    required: true,
    hint,
  });
}

/** What was typed, or null for a blank: the API takes no empty names. */
export function typed(values, name) {
  return values.get(name)?.trim() || null;
}

// The control is not disabled, which would throw the keyboard's focus back to the top.
async function whileBusy(control, action, onFailure) {
  if (control.ariaBusy === "true") return;
  control.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    if (error.name !== "AbortError") onFailure(error);
  } finally {
    control.ariaBusy = null;
  }
}

export function showToast(error) {
  document.querySelector(".toast")?.remove();
  const dismiss = button("Dismiss", () => toast.remove());
  const toast = h("div.toast", errorNotice(error), dismiss);
  document.body.append(toast);
  addEventListener("hashchange", () => toast.remove(), { once: true });
}

function selector(tag, style) {
  return style ? `${tag}.button.${style}` : `${tag}.button`;
}
