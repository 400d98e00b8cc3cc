import { put } from "./core/api.js";
import { h } from "./core/dom.js";
import { links } from "./core/navigation.js";
import { isAdmin, me, signOut } from "./core/session.js";
import { ask } from "./parts/dialogs.js";
import { actionButton, button, field } from "./parts/forms.js";
import { icon } from "./parts/icons.js";
import { brand } from "./parts/layout.js";

const SHORTEST_PASSWORD = 12;

export function topBar() {
  const skip = () => document.querySelector("main h1").focus();
  return h(
    "header.top-bar",
    h("button.skip", { type: "button", onclick: skip }, "Skip to the page"),
    h("a.home", { href: links.home }, brand()),
    h(
      "nav",
      { "aria-label": "Main" },
      tab("Classes", links.classes, "people", "classes learners"),
      tab("Homework", links.homework(), "book", "homework set-homework assignments links"),
      tab("Record", links.record(), "microphone", "record"),
      tab("Rate", links.rate, "headphones", "rate ratings"),
      isAdmin() && tab("Admin", links.admin("models"), "sliders", "admin"),
    ),
    h(
      "div.account",
      me.teacher && h("span.who", me.name),
      me.teacher && button("Password", changePassword, { style: "quiet" }),
      actionButton("Sign out", signOut, { style: "quiet" }),
    ),
  );
}

export function markSection(section) {
  for (const link of document.querySelectorAll(".top-bar nav a")) {
    link.ariaCurrent = link.dataset.sections.split(" ").includes(section) ? "page" : null;
  }
}

function tab(label, href, picture, sections) {
  return h("a", { href, "data-sections": sections }, icon(picture), label);
}

function changePassword() {
  const password = { type: "password", required: true };
  ask({
    title: "Change your password",
    content: [
      field("Current password", { ...password, name: "current", autocomplete: "current-password" }),
      field("New password", {
        ...password,
        name: "new",
        autocomplete: "new-password",
        minlength: SHORTEST_PASSWORD,
        hint: `At least ${SHORTEST_PASSWORD} characters. Your other devices will be signed out.`,
      }),
    ],
    submit: "Change password",
    action: (values, signal) => put("v1/me/password", Object.fromEntries(values), { signal }),
  });
}
