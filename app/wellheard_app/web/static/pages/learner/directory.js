// Every learner whom the user may see, with a search.

import { get } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { count, nameOf } from "../../core/format.js";
import { links } from "../../core/navigation.js";
import { isAdmin } from "../../core/session.js";
import { LABEL, actionButton, field } from "../../parts/forms.js";
import { errorNotice, facts, pageHeader } from "../../parts/layout.js";
import { table, twoLines } from "../../parts/table.js";

const LEARNERS_A_PAGE = 50;

export async function directoryPage(signal) {
  const classes = await get("v1/classes", { signal });
  const columns = learnerColumns(new Map(classes.items.map((each) => [each.id, nameOf(each)])));
  const search = field("Name or id", { ...LABEL, type: "search", oninput: searchAgain });
  const unenrolled = h("input", { type: "checkbox", onchange: searchAgain });
  const [status, results] = [h("p.hint", { role: "status" }), h("div.stack")];
  let request = new AbortController();

  async function load(earlier) {
    request.abort();
    request = new AbortController();
    const query = {
      q: search.querySelector("input").value.trim(),
      unenrolled: unenrolled.checked,
      limit: LEARNERS_A_PAGE,
      offset: earlier.length,
    };
    const { items, total } = await get("v1/learners", { query, signal: request.signal });
    const learners = [...earlier, ...items];
    status.textContent = total ? count(total, "learner") : "Nobody was found.";
    fill(
      results,
      learners.length > 0 && table(columns, learners),
      learners.length < total &&
        h(
          "div",
          actionButton("Show more", () => load(learners)),
        ),
    );
    if (earlier.length) results.querySelectorAll("th a")[earlier.length]?.focus();
  }

  function searchAgain() {
    load([]).catch((error) => error.name !== "AbortError" && fill(results, errorNotice(error)));
  }

  await load([]);
  const filters = h(
    "div.field-row",
    search,
    isAdmin() && h("label.choice", unenrolled, "Only those in no class"),
  );
  return [
    pageHeader({ title: "Learners", above: h("a", { href: links.classes }, "Classes") }),
    h("div.card", filters, status, results),
  ];
}

function learnerColumns(classNames) {
  const name = (learner) => h("a", { href: links.learner(learner.id) }, nameOf(learner));
  const classLink = (id) => h("a", { href: links.class(id) }, classNames.get(id) ?? id);
  return [
    { label: "Learner", cell: (learner) => twoLines(name(learner), `Id: ${learner.id}`) },
    { label: "First language", cell: (learner) => learner.first_language },
    {
      label: "Classes",
      kind: "wide",
      cell: ({ classes }) =>
        classes.length ? facts(...classes.map(classLink)) : h("span.muted", "No class"),
    },
  ];
}
