// The list of scores.

import { call, sentence } from "./api.js";
import { ask } from "./dialog.js";
import { byId, counted, html } from "./dom.js";
import { countUnsaved, forgetUnsaved } from "./outbox.js";
import { forgetSettings } from "./remembered.js";

const WHILE_READING = 1500; // milliseconds between looks at the list
const WARNINGS_SHOWN = 2; // in a row; the score's page has them all

async function remove(score) {
  if (!(await ask(`Remove ${score.name} and its corrections?`, [html("p", {}, facts(score))], "Remove"))) return;
  await call("DELETE", `/${score.id}`);
  forgetUnsaved(score.id);
  forgetSettings(score.id);
  await showHome();
}

function facts(score) {
  const pages = counted(score.pages, "page");
  const extent = { done: pages, failed: "could not be read" }[score.state] ?? `${score.pages_read} of ${pages}`;
  const changed = new Date(score.changed).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const corrections = score.corrections && counted(score.corrections, "correction");
  return [extent, corrections, score.imported && "from a saved reading", changed].filter(Boolean).join(" · ");
}

function row(score) {
  const warnings = score.warnings.slice(0, WARNINGS_SHOWN).map(({ message }) => sentence(message));
  const more = score.warnings.length - warnings.length;
  if (more) warnings.push(`${counted(more, "more warning")}.`);
  const unsaved = countUnsaved(score.id);
  if (unsaved) warnings.unshift(`${counted(unsaved, "correction")} not saved.`);
  return html(
    "li",
    {},
    html(
      "div",
      {},
      html("a", { href: `#${score.id}` }, score.name),
      html("small", {}, facts(score)),
      warnings.length > 0 && html("small", { class: "warning" }, warnings.join(" ")),
    ),
    html("button", { class: "quiet", "aria-label": `Remove ${score.name}`, onclick: () => remove(score) }, "Remove"),
  );
}

let [shown, timer] = [];

export async function showHome() {
  byId("home").hidden = false;
  const scores = await call("GET", "");
  byId("library").hidden = !scores.length;
  if (shown !== (shown = JSON.stringify(scores))) byId("scores").replaceChildren(...scores.map(row));
  clearTimeout(timer);
  if (scores.some((score) => score.state === "reading")) timer = setTimeout(showHome, WHILE_READING);
}
