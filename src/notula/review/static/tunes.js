// Finding a tune or its words in all the scores: a field, a small keyboard, and each hit marked on its scan.

import { query, request } from "./api.js";
import { byId, html, svg } from "./dom.js";

const AFTER_TYPING = 250; // milliseconds
const WHILE_INDEXING = 800;
const FEWEST_NOTES = 4;
const SHOWN_WIDTH = 70; // staff spaces of the line around a hit
const NAMES = ["C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"];
const [LOWEST, HIGHEST] = [60, 79]; // MIDI keys
const NOTE = /^([a-hr]|do|re|mi|fa|sol|la|si)(##?|bb?|[♯♭]|[ie]?s)?\d?([:/]\d+\.*)?$/i;

function picture({ score, page, picture: place, crop: [left, top, right, bottom], area }) {
  const width = Math.min(right - left, Math.max(SHOWN_WIDTH, area ? area[2] - area[0] + 4 : 0));
  const start = area ? Math.max(left, Math.min(right - width, (area[0] + area[2] - width) / 2)) : left;
  const [above, below] = area ? [Math.max(top, area[1] - 7), Math.min(bottom, area[3] + 7)] : [top, bottom];
  const isShown = below - above > 8; // a title stands above its line's picture
  const href = `/api/scores/${score}/thumbnail?${query({ page, picture: place })}`;
  const viewBox = [start, isShown ? above : top, width, isShown ? below - above : Math.min(20, bottom - top)].join(" ");
  return svg(
    "svg",
    { viewBox, role: "img", "aria-label": "The place on the scan" },
    svg("image", { href, x: left, y: top, width: right - left, height: bottom - top, preserveAspectRatio: "none" }),
    area && svg("rect", { x: area[0], y: area[1], width: area[2] - area[0], height: area[3] - area[1], rx: 0.8 }),
  );
}

function row(hit) {
  const facts = [`page ${hit.page}`, hit.bar !== null && `bar ${hit.bar}`, isNaN(hit.part) && hit.part];
  const chance = hit.probability < 0.5 ? "not quite the same" : `${Math.round(100 * hit.probability)}%`;
  const heading = html("div", { class: "name" }, html("strong", {}, hit.title), [...facts, chance].filter(Boolean).join(" · "));
  return html("li", {}, html("a", { href: `#${hit.score}/${hit.page}/${hit.bar ?? ""}` }, heading, picture(hit)));
}

let timer;

function show(hits, message) {
  byId("hits").replaceChildren(...hits.map(row));
  byId("found").textContent = message;
}

async function search() {
  const text = byId("tune").value.trim();
  const parts = text.split(/[\s,]+/);
  const words = !parts.every((part) => NOTE.test(part));
  if (!text || (!words && parts.length < FEWEST_NOTES)) return show([], text && `Give ${FEWEST_NOTES} notes or more.`);
  try {
    const answer = await (await request("GET", `/../tunes?${query({ query: text, words })}`)).json();
    if (text !== byId("tune").value.trim()) return;
    const none = answer.hits.length ? "" : `No score has these ${words ? "words" : "notes"}.`;
    const common = answer.complete ? "" : "This is very common, so not every place was looked at. Give more.";
    show(answer.hits, answer.indexing ? "Still going through the scores…" : none || common);
    if (answer.indexing) searchSoon(WHILE_INDEXING);
  } catch (error) {
    show([], error.message);
  }
}

function searchSoon(wait = AFTER_TYPING) {
  clearTimeout(timer);
  timer = setTimeout(search, wait);
}

function type(change) {
  const field = byId("tune");
  field.value = change(field.value.split(/\s+/).filter(Boolean)).join(" ");
  searchSoon();
}

function key(midi) {
  const name = `${NAMES[midi % 12]}${Math.floor(midi / 12) - 1}`;
  const onclick = () => type((notes) => [...notes, name]);
  const attributes = { class: name.length > 2 ? "black" : "white", "aria-label": name, "data-repeats": true, onclick };
  return html("button", attributes, midi % 12 ? "" : name);
}

export function offerTuneSearch() {
  const keys = Array.from({ length: HIGHEST - LOWEST + 1 }, (_, i) => key(LOWEST + i));
  byId("keyboard").replaceChildren(...keys);
  byId("tune").oninput = () => searchSoon();
  byId("untype").onclick = () => type((notes) => notes.slice(0, -1));
}
