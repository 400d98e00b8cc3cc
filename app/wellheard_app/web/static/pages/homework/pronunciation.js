// Shows how each word of a text is expected to sound, and lets the teacher correct it.

import { post, postForResponse } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { normalised, wordSpans } from "../../core/punctuation.js";
import { say } from "../../core/sound.js";
import { ask } from "../../parts/dialogs.js";
import { actionButton, field } from "../../parts/forms.js";
import { errorNotice } from "../../parts/layout.js";

const ARPABET = /^[A-Z]{1,2}[012]?( [A-Z]{1,2}[012]?)+$/;

/** For the text in a textarea, which a correction rewrites. */
export function pronunciationPanel(textarea, accentOf) {
  const element = h("div.slot");
  const toggle = actionButton("Check sounds", () => (element.hasChildNodes() ? close() : open()), {
    style: "quiet",
  });
  toggle.ariaExpanded = "false";
  textarea.addEventListener("input", close);

  function close() {
    fill(element);
    toggle.ariaExpanded = "false";
  }

  async function open() {
    const text = normalised(textarea.value);
    toggle.ariaExpanded = "true";
    try {
      const words = await read(text, accentOf());
      const spans = wordSpans(text, words);
      const rewrite =
        ({ start, end }) =>
        (written) => {
          textarea.value = text.slice(0, start) + written + text.slice(end);
          return open();
        };
      fill(
        element,
        h(
          "div.chips",
          words.map((word, position) => wordChip(word, accentOf(), rewrite(spans[position]))),
        ),
        h(
          "p.hint",
          "Choose a word to hear it or correct it. Other native accents are accepted too.",
        ),
      );
    } catch (error) {
      fill(element, errorNotice(error));
    }
  }

  return { element, toggle };
}

async function read(text, accent) {
  return (await post("v1/texts", { text, ...(accent && { accent }) })).words;
}

function wordChip(word, accent, rewrite) {
  const label = [
    h("span", word.text),
    h("span.hint", `/${word.ipa}/`),
    word.guessed && h("span.hint.guessed", "a guess"),
  ];
  return actionButton(label, () => correct(word, accent, rewrite), { style: "sounded" });
}

async function correct(word, accent, rewrite) {
  const [plain] = await read(word.text, accent);
  const withPhones = (phones) => (phones ? `${word.text}[${phones}]` : word.text);
  const listen = (phonesOf, about) =>
    actionButton(
      "Listen",
      async () => say({ text: withPhones(await phonesOf()), accent }, postForResponse),
      {
        style: "quiet",
        picture: "speaker",
        about,
      },
    );
  const given =
    word.pronunciations.join() === plain.pronunciations.join() ? "" : word.pronunciations[0];
  const option = (phones, label) =>
    h(
      "div.spaced",
      h(
        "label.choice",
        h("input", { type: "radio", name: "phones", value: phones, checked: phones === given }),
        label,
      ),
      listen(() => phones, label),
    );
  const ways = [...new Set([...plain.pronunciations, given].filter(Boolean))];
  const written = await read(ways.map(withPhones).join(" "), accent);
  const respelling = field("Or spell it as it sounds", {
    autocomplete: "off",
    autocapitalize: "none",
    hint: "Such as “neev” for Niamh. ARPAbet in capitals works too: N IY1 V.",
  });

  async function respelt() {
    const typed = respelling.querySelector("input").value.trim();
    if (!typed || ARPABET.test(typed)) return typed;
    return (await read(typed)).map((each) => each.pronunciations[0]).join(" ");
  }

  ask({
    title: `How should “${word.text}” sound?`,
    content: [
      h(
        "div",
        option("", "Any usual way"),
        ways.map((phones, index) => option(phones, `Only /${written[index].ipa}/`)),
      ),
      respelling,
      h("div", listen(respelt, "your spelling")),
    ],
    submit: "Use this",
    async action(values) {
      const corrected = withPhones((await respelt()) || values.get("phones"));
      await read(corrected);
      await rewrite(corrected);
    },
  });
}
