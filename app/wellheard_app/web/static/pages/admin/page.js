import { h } from "../../core/dom.js";
import { links } from "../../core/navigation.js";
import { isAdmin } from "../../core/session.js";
import { pageHeader } from "../../parts/layout.js";
import { classesTab } from "./classes.js";
import { keysTab } from "./keys.js";
import { modelsTab } from "./models.js";
import { teachersTab } from "./teachers.js";

const TABS = [
  { id: "models", label: "Models", build: modelsTab },
  { id: "classes", label: "Classes", build: classesTab },
  { id: "teachers", label: "Teachers", build: teachersTab },
  { id: "keys", label: "Keys", build: keysTab },
];

export async function adminPage(id, signal) {
  if (!isAdmin()) throw new Error("Only an admin can open it.");
  const open = TABS.find((tab) => tab.id === id) ?? TABS[0];
  const link = (tab) =>
    h("a", { href: links.admin(tab.id), "aria-current": tab === open && "page" }, tab.label);
  return [
    pageHeader({ title: "Admin" }),
    h("nav.tabs", { "aria-label": "Admin" }, TABS.map(link)),
    await open.build(signal),
  ];
}
