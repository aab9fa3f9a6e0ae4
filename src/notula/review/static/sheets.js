// Transposing and printing. The music is engraved afresh in place of the scan, and the reading itself is not changed.

import { call, query, sentence } from "./api.js";
import { byId, counted, html, parseSvg } from "./dom.js";
import { download, savedOrMeant } from "./downloads.js";
import { loadPlayback, playback } from "./playback.js";
import { remember, settings } from "./remembered.js";
import { on, store, tell } from "./store.js";

const KEYS = "C C# Db D Eb E F F# Gb G G# Ab A Bb B".split(" ");
const INTERVALS = {
  m2: "a semitone",
  M2: "a tone",
  m3: "a minor third",
  M3: "a major third",
  P4: "a fourth",
  A4: "a tritone",
  P5: "a fifth",
  m6: "a minor sixth",
  M6: "a major sixth",
  m7: "a minor seventh",
  M7: "a major seventh",
  P8: "an octave",
};
const INSTRUMENTS = `Concert pitch, Bb instrument, Eb instrument, F instrument, Flute, Alto flute, Oboe, Cor anglais,
  Bb clarinet, Clarinet in A, Bass clarinet, Bassoon, Soprano sax, Alto sax, Tenor sax, Baritone sax, Bb trumpet,
  Horn in F, Tenor horn, Trombone, Euphonium, Tuba, Violin, Viola, Cello, Double bass, Guitar`.split(/,\s+/);
const LETTER_COUNTRIES = /-(US|CA|MX)$/;

const withSigns = (name) => name.replace(/(?<=\b[A-G])b\b/, "♭").replace("#", "♯");
const named = (values) => values.map((value) => [value, withSigns(value)]);
const paper = () => settings.arrangement.paper ?? (LETTER_COUNTRIES.test(navigator.language) ? "letter" : "a4");

// What downloads are asked for with while this is shown.
export function arrangement() {
  const { part, voices } = settings.arrangement;
  const isAVoice = part && !store.survey.parts.some((name, i) => part === (name || `${i + 1}`));
  return { ...settings.arrangement, voices: voices || isAVoice, paper: paper() };
}

function change(changes) {
  const entries = Object.entries({ ...settings.arrangement, ...changes });
  remember({ arrangement: Object.fromEntries(entries.filter(([, value]) => value)) });
  showChoices();
  engrave();
}

// `excludes` is the option that cannot go with it.
function list(label, name, options, excludes) {
  const onchange = ({ target }) => change({ [name]: target.value, ...(excludes && { [excludes]: "" }) });
  const items = options.map(([value, text]) => html("option", { value }, text));
  return html("label", {}, html("small", {}, label), html("select", { name, onchange, "aria-label": label }, ...items));
}

function buildChoices() {
  const steps = Object.entries(INTERVALS);
  const up = steps.map(([value, text]) => [value, `${text} up`]).reverse();
  const down = steps.map(([value, text]) => [`-${value}`, `${text} down`]);
  const voices = html("input", {
    type: "checkbox",
    name: "voices",
    onchange: () => change({ voices: voices.checked }),
  });
  byId("choices").replaceChildren(
    list("Key", "to_key", [["", "As printed"], ...named(KEYS)], "transpose"),
    list("Or by", "transpose", [...up, ["", "No interval"], ...down], "to_key"),
    list("Instrument", "to_instrument", [["", "As printed"], ...named(INSTRUMENTS)]),
    list("Part", "part", []),
    list("Paper", "paper", Object.entries({ a4: "A4", letter: "Letter" })),
    html("label", { class: "tick" }, voices, "A staff for each voice"),
    html("button", { onclick: print }, "Print"),
    html("button", { class: "primary", onclick: () => download("pdf") }, "Save as PDF"),
  );
}

function showChoices() {
  const controls = byId("choices").elements;
  const { part } = settings.arrangement;
  // A part with no name goes by its number. The track that plays the chord symbols is no part.
  const printed = store.survey.parts.map((name, i) => [name || `${i + 1}`, name || `Part ${i + 1}`]);
  const voices = playback.tracks.filter((name) => name !== "Chords" && !/^Part \d+$/.test(name));
  const parts = new Map([["", "All"], ...printed, ...voices.map((name) => [name, name])]);
  if (part && !parts.has(part)) parts.set(part, part);
  if (controls.part.dataset.shown !== (controls.part.dataset.shown = JSON.stringify([...parts])))
    controls.part.replaceChildren(...[...parts].map(([value, text]) => html("option", { value }, text)));
  for (const control of byId("choices").querySelectorAll("select")) control.value = arrangement()[control.name] ?? "";
  controls.voices.checked = Boolean(settings.arrangement.voices);
}

let asked = null; // the request whose answer is to be shown
let running = Promise.resolve();
let isWhole = false;

// One request at a time, and none for a choice that has been changed again meanwhile.
function engrave(everyPage = false) {
  const own = (asked = { revision: store.layout.revision, systems: store.layout.systems.length });
  const path = `/${store.id}/sheets?${query({ ...arrangement(), every_page: everyPage })}`;
  isWhole = false;
  byId("pages").setAttribute("aria-busy", "true");
  running = running.then(async () => {
    if (asked !== own) return;
    const answer = await call("GET", path, null, everyPage ? null : undefined).catch((error) => ({ error }));
    if (asked === own) showPages(answer);
  });
  return running;
}

function showPages({ pages = [], warnings = [], bars_left_out: leftOut, error }) {
  const notes = error ? [error.message] : warnings.map(sentence);
  const more = html("button", { onclick: () => engrave(true) }, "Show all pages");
  isWhole = !error && !leftOut;
  byId("pages").replaceChildren(
    ...notes.map((note) => html("p", { class: "warning", role: "alert" }, note)),
    ...pages.map((page, i) =>
      html("div", { class: "sheet", role: "img", "aria-label": `Page ${i + 1}` }, parseSvg(page)),
    ),
    ...(leftOut ? [html("p", { class: "more" }, `The score goes on for ${counted(leftOut, "bar")}. `, more)] : []),
    html("style", {}, `@page { size: ${paper()}; margin: 0 }`),
  );
  byId("pages").removeAttribute("aria-busy");
}

export async function print() {
  if (!(await savedOrMeant("print", "Print anyway"))) return;
  await running;
  if (!isWhole || asked.revision !== store.layout.revision) await engrave(true);
  if (isWhole) window.print();
}

export function toggleSheets() {
  store.arranging = !store.arranging;
  byId("score").classList.toggle("arranging", store.arranging);
  byId("sheets").hidden = !store.arranging;
  tell("arranging");
  if (!store.arranging) return byId("systems").focus();
  if (!byId("choices").children.length) buildChoices();
  showChoices();
  byId("choices").elements.to_key.focus();
  engrave().then(() => loadPlayback().catch(() => {})); // for the names of the voices
}

on("playback survey", () => store.arranging && showChoices());

// A correction was saved, here or in another window, or more pages have been read.
on("layout", () => {
  const { revision, systems, state } = store.layout;
  const grown = systems.length !== asked?.systems && (state !== "reading" || !asked?.systems);
  if (store.arranging && (revision !== asked.revision || grown)) engrave();
});

byId("choices").addEventListener("submit", (event) => event.preventDefault());
