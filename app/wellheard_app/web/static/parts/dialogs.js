import { h } from "../core/dom.js";
import { refresh } from "../core/navigation.js";
import { actionButton, button, field, form, showToast, submitButton } from "./forms.js";

const STOPPED =
  "The request was stopped. If it had already reached the server, the change may have been made.";

/**
 * A form over the page. It closes when `action` succeeds, and stays to say why if it fails.
 * `action` gets the form's values, and a signal that aborts when the dialog is closed.
 */
export function ask({ title, content, submit, style, action, onStopped = () => {} }) {
  const request = new AbortController();
  let isUnderWay = false;

  async function act(values) {
    isUnderWay = true;
    try {
      await action(values, request.signal);
    } finally {
      isUnderWay = false;
    }
    dialog.close();
  }

  function stop() {
    if (!isUnderWay) return;
    request.abort();
    showToast(new Error(STOPPED));
    onStopped();
  }

  const cancel = button("Cancel", () => dialog.close());
  const buttons = h("div.actions.end", cancel, submitButton(submit, style));
  const dialog = open(title, form(act, content, buttons));
  dialog.addEventListener("close", stop);
}

/** The same, for a change that the open page should then show. */
export function askToChange(question) {
  const action = (values, signal) => question.action(values, signal).then(refresh);
  ask({ ...question, action, onStopped: refresh });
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
