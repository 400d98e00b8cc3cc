import { get, post, remove, url } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { day, nameOf } from "../../core/format.js";
import { ask, askToChange, showSecret } from "../../parts/dialogs.js";
import { LABEL, button, field, labelled, select, typed } from "../../parts/forms.js";
import { card } from "../../parts/layout.js";
import { rowButtons, table, twoLines } from "../../parts/table.js";

const ROLES = {
  app: "App: sends recordings, and reads its own",
  teacher: "Teacher: one teacher’s classes",
  admin: "Admin: everything",
};

const keyName = (key) => key.name ?? `Unnamed ${key.role} key`;

const COLUMNS = [
  { label: "Key", cell: (key) => twoLines(keyName(key), `Id: ${key.id}`) },
  { label: "Access", cell: (key) => twoLines(ROLES[key.role], key.teacher), kind: "wide" },
  { label: "Made", cell: (key) => day(key.created_at) },
  {
    label: "State",
    cell: (key) => (key.revoked_at ? h("span.muted", `Revoked ${day(key.revoked_at)}`) : "Active"),
  },
  rowButtons(keyName, (key) => (key.revoked_at ? {} : { Replace: rotate, Revoke: revoke })),
];

export async function keysTab(signal) {
  const [keys, teachers] = await Promise.all([
    get("v1/admin/keys", { signal }),
    get("v1/admin/teachers", { signal }),
  ]);
  const actions = button("New key", () => create(teachers.items), {
    style: "primary",
    picture: "plus",
  });
  const about = ["Programs use a key to call ", h("a", { href: "docs" }, "the API"), "."];
  return card({ title: "Keys", about, actions }, table(COLUMNS, keys.items));
}

function create(teachers) {
  const teacherChoices = teachers.map((each) => [
    `teacher:${each.id}`,
    `Teacher: the classes of ${nameOf(each)}`,
  ]);
  const choices = [["app", ROLES.app], ...teacherChoices, ["admin", ROLES.admin]];
  askToChange({
    title: "New key",
    content: [
      field("Name", { ...LABEL, name: "name", required: true, placeholder: "Reading app" }),
      labelled("Access", select(choices, "app", { name: "access" })),
    ],
    submit: "Create key",
    action(values, signal) {
      const [role, teacher] = values.get("access").split(/:(.*)/);
      return post("v1/admin/keys", { role, teacher, name: typed(values, "name") }, { signal }).then(
        showKey,
      );
    },
  });
}

// No refresh follows: replacing one’s own key ends the sign-in, which would cover the new secret.
function rotate(key) {
  ask({
    title: `Replace the secret of ${keyName(key)}?`,
    content: h("p", "The old secret stops working at once. The key still sees what it has sent."),
    submit: "Replace",
    action: (_, signal) =>
      post(url`v1/admin/keys/${key.id}/rotate`, null, { signal }).then(showKey),
  });
}

function revoke(key) {
  askToChange({
    title: `Revoke ${keyName(key)}?`,
    content: h(
      "p",
      "It stops working for good, and so do its tokens and sign-ins, yours included if you signed in with it.",
    ),
    submit: "Revoke",
    style: "danger",
    action: (_, signal) => remove(url`v1/admin/keys/${key.id}`, { signal }),
  });
}

function showKey(key) {
  showSecret({
    title: keyName(key),
    label: "Key",
    secret: key.key,
    text: "Keep this key as you would a password.",
  });
}
