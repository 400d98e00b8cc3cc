// A dialog that covers the window, so that an expired sign-in leaves the page beneath it intact.

import { h } from "../core/dom.js";
import { send } from "../core/http.js";
import { field, form, submitButton } from "../parts/forms.js";
import { brand, card } from "../parts/layout.js";

const SECRET = { type: "password", required: true, maxlength: 200 };

/** Resolves with who has signed in. */
export function askToSignIn() {
  return new Promise((resolve) => {
    async function signIn(values) {
      const response = await send("POST", "v1/session", { json: Object.fromEntries(values) });
      resolve(await response.json());
      cover.remove();
    }

    const cover = h(
      "dialog.sign-in",
      { "aria-label": "Sign in", onclose: () => cover.showModal() },
      h(
        "div.stack",
        brand(),
        h("h1", "Sign in"),
        h("p.muted", "See how easy your learners are to understand, and what to work on next."),
        h("div.halves", teacherCard(signIn), keyCard(signIn)),
      ),
    );
    document.body.append(cover);
    cover.showModal();
  });
}

function teacherCard(signIn) {
  return card(
    { title: "Teachers", about: "Your admin gives you a sign-in, and can reset its password." },
    form(
      signIn,
      field("Sign-in name", {
        name: "teacher",
        required: true,
        autocomplete: "username",
        autocapitalize: "none",
      }),
      field("Password", { ...SECRET, name: "password", autocomplete: "current-password" }),
      submitButton("Sign in"),
    ),
  );
}

function keyCard(signIn) {
  return card(
    {
      title: "Admins",
      about: "Just started Wellheard? Paste the key that it printed in the terminal.",
    },
    form(
      signIn,
      field("Admin key", { ...SECRET, name: "key", autocomplete: "off" }),
      h(
        "p.hint",
        "Lost it? Make another on the server with ",
        h("code", "wellheard keys create --role admin"),
        "After “make serve”, that command is in .venv/bin.",
      ),
      submitButton("Sign in with the key"),
    ),
  );
}
