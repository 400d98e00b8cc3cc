import { h } from "../core/dom.js";
import { refresh } from "../core/navigation.js";
import { actionButton, button, field, form, submitButton } from "./forms.js";

/** A form over the page. It closes when `action` succeeds, and stays to say why if it fails. */
export function ask({ title, content, submit, style, action }) {
  async function act(values) {
    await action(values);
    dialog.close();
  }
  const cancel = button("Cancel", () => dialog.close());
  const buttons = h("div.actions.end", cancel, submitButton(submit, style));
  const dialog = open(title, form(act, content, buttons));
}

/** The same, for a change that the open page should then show. */
export function askToChange(question) {
  ask({ ...question, action: (values) => question.action(values).then(refresh) });
}

export function show(title, ...content) {
  const done = button("Done", () => dialog.close(), { style: "primary" });
  const dialog = open(title, content, h("div.actions.end", done));
  // Otherwise the focus goes to Done, and a long dialog opens scrolled to its end.
  Object.assign(dialog.querySelector("h2"), { tabIndex: -1 }).focus();
}

/** A key or a password, which the server does not keep and cannot show again. */
export function showSecret({ title, label, secret, text }) {
  const shown = field(label, { value: secret, readonly: true, class: "secret" });
  shown.addEventListener("focusin", (event) => event.target.select());
  const copy = actionButton("Copy", async () => {
    await navigator.clipboard.writeText(secret);
    copy.textContent = "Copied";
  });
  const row = h("div.field-row", shown, navigator.clipboard && copy);
  show(title, h("p", text, " Copy it now: it is shown only once."), row);
}

function open(title, ...content) {
  const attributes = { "aria-label": title, onclose: () => dialog.remove() };
  const heading = h("h2", title);
  const dialog = h("dialog.sheet", attributes, h("div.stack", heading, content));
  document.body.append(dialog);
  dialog.showModal();
  addEventListener("hashchange", () => dialog.close(), { once: true });
  return dialog;
}
