// Makes learners' links, and lays them out as cards to print and cut apart.

import { get, post, url } from "../../core/api.js";
import { fill, h, svg } from "../../core/dom.js";
import { byName, count, nameOf } from "../../core/format.js";
import { links } from "../../core/navigation.js";
import { guardUnsaved } from "../../core/unsaved.js";
import { actionButton, button, form, submitButton } from "../../parts/forms.js";
import { card, notice, pageHeader } from "../../parts/layout.js";

// A scanner needs a margin of four squares round a QR code.
const QUIET_ZONE = 4;
const UNPRINTED = "These links cannot be shown again. Leave without printing or copying them?";

export async function linksPage(classId, signal) {
  const [schoolClass, holders] = await Promise.all([
    get(url`v1/classes/${classId}/summary`, { signal }),
    get(url`v1/classes/${classId}/links`, { signal }),
  ]);
  const members = schoolClass.learners.sort(byName);
  const sheet = h("ul.link-sheet");
  const printing = h("div.slot.unprinted");
  let isHandedOut = true;
  const onHandedOut = () => (isHandedOut = true);
  addEventListener("afterprint", onHandedOut, { signal });
  addEventListener("copy", onHandedOut, { signal });
  guardUnsaved(() => !isHandedOut && UNPRINTED, signal);

  async function makeLinks() {
    const boxes = [...chooser.querySelectorAll(":checked")];
    if (!boxes.length) throw new Error("Choose at least one learner.");
    // Each box is cleared as its link is made, so that after a failure the button makes the rest.
    for (const box of boxes) {
      const learner = members.find((each) => each.id === box.value);
      const link = await post(url`v1/learners/${learner.id}/link`, {
        site: new URL(".", location.href).href,
      });
      [...sheet.children].find((each) => each.dataset.learner === learner.id)?.remove();
      sheet.append(linkCard(learner, link, onHandedOut));
      box.checked = isHandedOut = false;
      fill(printing, printBar(sheet.children.length));
    }
    printing.querySelector("button").focus();
  }

  const box = (learner) => {
    const hasLink = holders.learners.includes(learner.id);
    return h(
      "label.choice",
      h("input", { type: "checkbox", value: learner.id, checked: !hasLink }),
      nameOf(learner),
      hasLink && h("span.hint", "has a link"),
    );
  };
  const chooser = card(
    {
      title: "Who needs a link?",
      about:
        "A link opens a learner’s own homework for your classes, with no password, and lasts until they leave. Making a new one stops the old one.",
    },
    !isReachableByPhones() && unreachableNotice(),
    form(
      makeLinks,
      members.length
        ? h("div.choices", members.map(box))
        : h("p.muted", "Nobody is in this class yet."),
      h("div.actions", submitButton("Make links")),
    ),
  );
  const above = h("a", { href: links.homework(classId) }, nameOf(schoolClass));
  return [
    h("div.stack.unprinted", pageHeader({ title: "Learners’ links", above }), chooser),
    printing,
    sheet,
  ];
}

function isReachableByPhones() {
  return location.protocol === "https:" && location.hostname !== "localhost";
}

function unreachableNotice() {
  return notice(
    "info",
    `Links will use this address, ${location.host}. To record on their own phones, learners need one that starts with https://. Your admin can set that up.`,
  );
}

function printBar(made) {
  return h(
    "div.card.spaced",
    h(
      "p",
      h("strong", `${count(made, "link")} made. `),
      "Print or copy them now: they are shown only once.",
    ),
    button("Print", () => print(), { style: "primary" }),
  );
}

function linkCard(learner, link, onCopied) {
  const copy = actionButton(
    "Copy link",
    async () => {
      await navigator.clipboard.writeText(link.url);
      copy.textContent = "Copied";
      onCopied();
    },
    { style: "quiet", about: nameOf(learner) },
  );
  return h(
    "li.link-card",
    { "data-learner": learner.id },
    h("h2", nameOf(learner)),
    qrCode(link.qr),
    h("p", "Scan this to open your English homework. It is only for you."),
    h("code", link.url),
    navigator.clipboard && h("div.unprinted", copy),
  );
}

function qrCode(rows) {
  const size = rows.length + 2 * QUIET_ZONE;
  const runs = rows.flatMap((row, y) =>
    [...row.matchAll(/1+/g)].map(
      (run) => `M${run.index} ${y}h${run[0].length}v1h-${run[0].length}z`,
    ),
  );
  const viewBox = `${-QUIET_ZONE} ${-QUIET_ZONE} ${size} ${size}`;
  return svg(
    "svg.qr",
    { viewBox, role: "img", "aria-label": "QR code" },
    svg("path", { d: runs.join("") }),
  );
}
