// Correcting the form and the frame: endings, jumps, long rests, titles and parts.

import { ask, choice, field } from "./dialog.js";
import { html } from "./dom.js";
import { barsFrom, gather } from "./onwards.js";
import { correct } from "./saving.js";
import { newSign } from "./signs.js";
import { store } from "./store.js";

const LONGEST_ENDING = 32; // bars
const OPENING_SIGNS = { Segno: "segno", Coda: "coda" };
const JUMPS = ["Fine", "To Coda", "D.C.", "D.C. al Fine", "D.C. al Coda", "D.S.", "D.S. al Fine", "D.S. al Coda"];
// From the written to the sounding pitch: steps and semitones.
const TRANSPOSITIONS = {
  "As its instrument does": null,
  "As written": [0, 0],
  "In B♭, a tone lower": [-1, -2],
  "In A, a minor third lower": [-2, -3],
  "In G, a fourth lower": [-3, -5],
  "In F, a fifth lower": [-4, -7],
  "In E♭, a sixth lower": [-5, -9],
  "In D, a seventh lower": [-6, -10],
  "An octave lower": [-7, -12],
  "In B♭, a ninth lower": [-8, -14],
  "In E♭, a thirteenth lower": [-12, -21],
  "In D, a tone higher": [1, 2],
  "In E♭, a minor third higher": [2, 3],
  "An octave higher": [7, 12],
};
const CREDITS = {
  composer: "Composer",
  subtitle: "Subtitle",
  lyricist: "Words by",
  arranger: "Arranger",
  rights: "Rights",
};
const TEXT = { type: "text", class: "wide", maxlength: 200, autocomplete: "off" };

// The selected bar comes last, so that the selection stays.
function endingOver(bars, passes, length, hook, before) {
  const changed = bars.slice(0, Math.max(length, before));
  const set = ({ place }, i) => ({
    action: "ending",
    ...place,
    passes: i || !length ? [] : passes,
    under: i < length,
    hook: hook && i === length - 1,
  });
  return changed.map(set).reverse();
}

export async function endingForm(at) {
  const bars = await gather(barsFrom(at, 3), LONGEST_ENDING);
  const { ending, under_ending: under } = at.bar;
  const beyond = bars.findIndex(({ bar }, i) => i && (!bar.under_ending || bar.ending.length));
  const before = ending.length || under ? (beyond < 0 ? bars.length : beyond) : 0;
  const answer = await ask(`Ending from bar ${at.bar.number}`, [
    field("Taken on the passes", "passes", {
      type: "text",
      value: ending.join(", "),
      pattern: "([1-9]\\b[,. ]*)*",
      placeholder: "1 or 1, 2",
    }),
    field("Bars that it lasts", "length", {
      type: "number",
      min: 1,
      max: bars.length,
      value: before || 1,
      required: true,
    }),
    field("Its bracket is closed", "hook", {
      type: "checkbox",
      checked: before ? bars[before - 1].bar.ending_hook : true,
    }),
    html("p", { class: "help" }, "With no passes, there is no ending from here on."),
  ]);
  if (!answer) return;
  const passes = (answer.passes.match(/\d/g) ?? []).map(Number);
  const corrections = endingOver(bars, passes, passes.length && Number(answer.length), Boolean(answer.hook), before);
  if (corrections.length) await correct(at, ...corrections);
}

// They stand over the top staff: a sign at the bar's start, and words at its end.
export async function jumpForm(at) {
  const names = [...Object.keys(OPENING_SIGNS), ...JUMPS];
  const answer = await ask(`Jump in bar ${at.bar.number}`, [choice("Add", "name", names, 0)], "Add");
  if (!answer) return;
  const [name, notes] = [names[answer.name], at.bar.notes.filter((note) => note.staff === 0)];
  const top = { bar: at.bar, staff: 0, note: notes.at(name in OPENING_SIGNS ? 0 : -1) };
  await correct(
    at,
    newSign(top, name in OPENING_SIGNS ? { kind: OPENING_SIGNS[name] } : { kind: "words", text: name }),
  );
}

export async function restForm(at) {
  const { bar, staff } = at;
  const repeated = bar.staves[staff].repeats_bar;
  const answer = await ask(`Bar ${bar.number} stands for`, [
    field("A rest of so many bars", "bars", { type: "number", min: 2, max: 500, value: bar.rest_bars || null }),
    field("The bar before, on this staff", "repeat", { type: "checkbox", checked: repeated }),
    html("p", { class: "help" }, "Either takes the place of the notes that were read in it."),
  ]);
  if (!answer) return;
  const corrections = [
    Boolean(answer.repeat) !== repeated && { action: "bar_repeat", staff: bar.staves[staff].id, repeats: !repeated },
    Number(answer.bars) !== bar.rest_bars && { action: "long_rest", bars: Number(answer.bars) },
  ].filter(Boolean);
  if (corrections.length) await correct(at, ...corrections);
}

// On the first line it is the score's; on any other it is the heading of a piece that starts there.
export async function headingForm(at) {
  const { title, credits, starts_a_piece: starts } = store.views.get(at.system);
  const name = field("Title", "title", { ...TEXT, value: title });
  if (at.system) return pieceForm(at, name, starts, credits);
  const answer = await ask("Title and credits", [
    name,
    ...Object.entries(CREDITS).map(([role, label]) => field(label, role, { ...TEXT, value: credits[role] })),
    versesField(credits),
  ]);
  if (!answer) return;
  const changed = Object.keys(CREDITS).filter((role) => answer[role] !== (credits[role] ?? ""));
  const typed = Object.fromEntries(changed.map((role) => [role, answer[role]]));
  await correct(at, { action: "heading", title: answer.title, credits: typed, verses: versesOf(answer, credits) });
}

const versesField = ({ verses }) =>
  html("label", {}, "Verses as text", html("textarea", { name: "verses", class: "wide", rows: verses ? 6 : 1 }, verses));

// An empty line parts them. Null leaves them as they are.
function versesOf(answer, { verses = "" }) {
  const typed = answer.verses.replaceAll("\r", "").replaceAll("\t", " ");
  return typed === verses ? null : typed.split(/\n\s*\n/);
}

async function pieceForm(at, name, starts, credits) {
  const box = field("A new piece starts with this line", "starts", { type: "checkbox", checked: starts });
  name.addEventListener("input", () => (box.control.checked = true));
  const answer = await ask("Piece", [name, box, versesField(credits)]);
  if (!answer) return;
  const verses = versesOf(answer, credits);
  await correct(at, { action: "heading", title: answer.title, verses, starts_a_piece: Boolean(answer.starts) });
}

export async function partForm(at) {
  const staff = at.bar.staves[at.staff];
  const part = store.views.get(at.system).parts[staff.part];
  const chosen = Object.values(TRANSPOSITIONS).findIndex((own) => `${own}` === `${part.set_transposition}`);
  const answer = await ask("This staff’s part", [
    field("Name", "name", { ...TEXT, value: part.name, placeholder: "Soprano, Clarinet in A" }),
    field("Instrument", "instrument", { ...TEXT, value: part.set_instrument, placeholder: "if the name does not say" }),
    choice("It sounds", "sounds", Object.keys(TRANSPOSITIONS), chosen),
  ]);
  if (!answer) return;
  const transposition = Object.values(TRANSPOSITIONS)[answer.sounds];
  await correct(at, {
    action: "part",
    staff: staff.id,
    name: answer.name,
    instrument: answer.instrument,
    transposition,
  });
}

// The staves keep their order, so this one can only be a staff of the score that leaves room for its neighbours.
export async function staffForm(at) {
  const { staves } = at.bar;
  const { id, track, part } = staves[at.staff];
  const tracks = store.views.get(at.system).parts.flatMap(({ name, staves: count }, number) =>
    Array.from({ length: count }, (_, i) => ({
      number,
      name: `${name || `Part ${number + 1}`}${count > 1 ? `, staff ${i + 1}` : ""}`,
    })),
  );
  const possible = tracks.slice(at.staff, tracks.length - staves.length + at.staff + 1).map(({ name }) => name);
  const wasJoined = tracks[track + 1]?.number === part;
  const answer = await ask("This staff", [
    choice("On this line it is", "track", possible, track - at.staff),
    tracks[track + 1] &&
      field("One player has it and the next, as on a piano", "joined", { type: "checkbox", checked: wasJoined }),
  ]);
  if (!answer) return;
  const joined = Boolean(answer.joined) === wasJoined ? null : !wasJoined;
  await correct(at, { action: "staff", staff: id, track: Number(answer.track) + at.staff, joined });
}
