// The list of scores.

import { call, sentence } from "./api.js";
import { ask, choice, field } from "./dialog.js";
import { byId, counted, html } from "./dom.js";
import { countUnsaved, forgetUnsaved } from "./outbox.js";
import { changePages, thumbnail } from "./pages.js";
import { forgetSettings } from "./remembered.js";

const WHILE_BUSY = 1000; // milliseconds between looks at the list
const WARNINGS_SHOWN = 2; // in a row; the score's page has them all

const nameOf = (score) => score.title || score.name;
const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

async function remove(score) {
  if (!(await ask(`Remove ${nameOf(score)} and its corrections?`, [html("p", {}, facts(score))], "Remove"))) return;
  await call("DELETE", `/${score.id}`);
  forgetUnsaved(score.id);
  forgetSettings(score.id);
}

async function rename(score) {
  const title = field("Title", "title", { type: "text", class: "wide", maxlength: 200, value: nameOf(score) });
  const answer = await ask("Rename", [title], "Rename");
  if (answer) await call("PUT", `/${score.id}/title`, answer);
}

async function readAgain(score) {
  const note =
    "It becomes a new score without corrections, and this one stays. The models for handwriting are for non-commercial use.";
  const rows = [choice("As", "hand", ["print", "handwriting"], 0), html("p", { class: "help" }, note)];
  const answer = await ask(`Read ${nameOf(score)} again`, rows, "Read");
  if (answer) await call("POST", `/${score.id}/again?handwritten=${answer.hand === "1"}`);
}

function facts(score) {
  const pages = counted(score.pages, "page");
  const extent = { done: pages, failed: "could not be read" }[score.state] ?? `${score.pages_read} of ${pages}`;
  const corrections = score.corrections && counted(score.corrections, "correction");
  const origin = score.imported ? "from a saved reading" : score.origin;
  return [score.title && score.name, extent, corrections, origin].filter(Boolean).join(" · ");
}

function standing({ state, pages, pages_read: read, to_check: count, warnings }) {
  if (state === "reading") return html("progress", { max: pages, value: read || null, "aria-label": "Pages read" });
  if (count) return html("span", { class: "badge doubt" }, `${counted(count, "bar")} to check`);
  return count === 0 && state === "done" && !warnings.length && html("span", { class: "badge" }, "Nothing to check");
}

function troubles(score) {
  const told = score.warnings.slice(0, WARNINGS_SHOWN).map(({ message }) => sentence(message));
  const more = score.warnings.length - told.length;
  if (more) told.push(`${counted(more, "more warning")}.`);
  if (score.error && !told.length) told.push(sentence(score.error));
  const unsaved = countUnsaved(score.id);
  if (unsaved) told.unshift(`${counted(unsaved, "correction")} not saved.`);
  return told.length > 0 && html("small", { class: "warning" }, told.join(" "));
}

function actions(score) {
  const action = (label, act) => {
    const onclick = () => act(score).finally(showHome);
    return html("button", { class: "quiet", "aria-label": `${label} ${nameOf(score)}`, onclick }, label);
  };
  const isRead = score.state !== "reading" && score.pages_read > 0;
  return html(
    "div",
    { class: "actions" },
    isRead && score.state !== "failed" && action("Rename", rename),
    isRead && score.pages_read === score.pages && action("Pages", changePages),
    score.state !== "reading" && !score.imported && action("Read again", readAgain),
    action("Remove", remove),
  );
}

function row(score) {
  const dates = `Added ${when(score.added)}${when(score.changed) === when(score.added) ? "" : `, changed ${when(score.changed)}`}`;
  const heading = html("div", { class: "name" }, html("a", { href: `#${score.id}` }, nameOf(score)), standing(score));
  const lines = [html("small", {}, facts(score)), html("small", {}, dates), troubles(score)];
  const picture = html(
    "div",
    { class: "picture", onclick: () => (location.hash = score.id) },
    score.pages_read > 0 && thumbnail(score),
  );
  return html(
    "li",
    { "data-words": folded(`${score.title} ${score.name}`) },
    picture,
    html("div", {}, heading, ...lines, actions(score)),
  );
}

function search() {
  const words = folded(byId("search").value).split(/\s+/);
  const rows = [...byId("scores").children];
  for (const own of rows) own.hidden = !words.every((word) => own.dataset.words.includes(word));
  byId("none").hidden = rows.some((own) => !own.hidden);
}

let rows = new Map(); // by what they show, so that one which stays the same keeps its focus
let timer;

function showRows(scores) {
  rows = new Map(scores.map((score) => JSON.stringify(score)).map((key, i) => [key, rows.get(key) ?? row(scores[i])]));
  const [list, wanted] = [byId("scores"), [...rows.values()]];
  for (const old of [...list.children]) if (!wanted.includes(old)) old.remove();
  wanted.forEach((own, i) => list.children[i] === own || list.insertBefore(own, list.children[i] ?? null));
  byId("library").hidden = !scores.length;
  byId("home").classList.toggle("stocked", scores.length > 0);
  search();
}

export async function showHome() {
  byId("home").hidden = false;
  byId("search").oninput = search;
  let isBusy = true;
  try {
    const scores = await call("GET", "");
    showRows(scores);
    isBusy = scores.some((score) => score.state === "reading" || score.counting);
  } finally {
    clearTimeout(timer);
    if (isBusy) timer = setTimeout(showHome, WHILE_BUSY);
  }
}
