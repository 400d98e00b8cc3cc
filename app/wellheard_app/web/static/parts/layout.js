// The frames that every page is made of.

import { h } from "../core/dom.js";
import { links } from "../core/navigation.js";
import { icon } from "./icons.js";

const NOTICE_ICONS = { info: "info", good: "check", trouble: "warning" };
const ROWS_NAMED = 50;

export function brand() {
  return h("span.brand", h("img", { src: "dashboard/icon.svg", alt: "" }), "Wellheard");
}

export function pageHeader({ title, above, about, actions }) {
  return h(
    "div.page-header",
    h(
      "div",
      above && h("p.crumbs", above),
      h("h1", { tabindex: -1 }, title),
      about && h("p.muted", about),
    ),
    actions && h("div.actions", actions),
  );
}

export function card({ title, about, actions }, ...content) {
  return h(
    "section.card",
    { "aria-label": title },
    h(
      "div.card-header",
      h("div", h("h2", title), about && h("p.hint", about)),
      actions && h("div.actions", actions),
    ),
    content,
  );
}

/** Says why there is nothing here yet, and what to do about it. */
export function emptyState({ picture, title, text, actions }) {
  return h(
    "div.empty",
    h("span.empty-picture", icon(picture)),
    h("p.empty-title", title),
    h("p.muted", text),
    actions && h("div.actions", actions),
  );
}

export function notice(kind, ...content) {
  const role = kind === "trouble" ? "alert" : "status";
  return h(`div.notice.${kind}`, { role }, icon(NOTICE_ICONS[kind]), h("div", content));
}

export function busyNotice(text) {
  return h("div.notice.info", { role: "status" }, h("span.spinner"), h("div", text));
}

export function errorNotice(error) {
  if (!error.rows) return notice("trouble", error.message);
  const named = error.rows.slice(0, ROWS_NAMED);
  const others = error.rows.length - named.length;
  return notice(
    "trouble",
    "Nothing was saved. Correct these rows, and choose the file again.",
    h(
      "ul",
      named.map(({ row, message }) => h("li", `Row ${row}: ${message}`)),
      others > 0 && h("li", `There are ${others} more.`),
    ),
  );
}

export function failure(error) {
  const isMissing = error.status === 404 || error instanceof URIError;
  const missing = "It may have been deleted, or belong to another teacher’s class.";
  const retry = h("button.button", { onclick: () => location.reload() }, "Try again");
  return h(
    "div.empty",
    h("span.empty-picture", icon("warning")),
    h("h1", { tabindex: -1 }, isMissing ? "There is nothing here" : "This page cannot be shown"),
    h("p.muted", isMissing ? missing : error.message),
    isMissing ? h("a.button", { href: links.home }, "Go to the start") : retry,
  );
}

/** Short facts on one line, with a dot between them. */
export function facts(...items) {
  return items.filter(Boolean).flatMap((item, index) => (index ? [" · ", item] : [item]));
}

export function figures(...items) {
  const figure = ({ label, value, note }) =>
    h("div", h("dt", label), h("dd", h("strong", value), note && h("span.hint", note)));
  return h("dl.figures", items.map(figure));
}

export function disclosure(summary, ...content) {
  return h("details", h("summary", summary), h("div.stack", content));
}
