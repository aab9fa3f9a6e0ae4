// Correcting what stands around the notes: marks, dynamics, chord symbols, words, slurs and lines.

import { correctNote, nextNote, onNote } from "./corrections.js";
import { describeMark, describeNote } from "./describe.js";
import { ask, choice, field } from "./dialog.js";
import { html, notify } from "./dom.js";
import { gather, notesFrom } from "./onwards.js";
import { correct } from "./saving.js";

const ofKind = (kind, names) => names.split(" ").map((name) => ({ name, kind }));
const MARKS = [
  ...ofKind("articulation", "staccato accent tenuto marcato staccatissimo breath caesura"),
  { inverted: false, kind: "fermata" },
  { kind: "arpeggio" },
  ...ofKind("ornament", "trill turn mordent inverted_mordent"),
  ...ofKind("technique", "up_bow down_bow harmonic stopped tap"),
];
const SPANS = {
  Slur: "slur",
  Crescendo: "crescendo",
  Diminuendo: "diminuendo",
  "8va, an octave higher": "8va",
  "8vb, an octave lower": "8vb",
  "15ma, two octaves higher": "15ma",
  "15mb, two octaves lower": "15mb",
};
const BEATS = {
  quarter: ["quarter", 0],
  "dotted quarter": ["quarter", 1],
  half: ["half", 0],
  "dotted half": ["half", 1],
  eighth: ["eighth", 0],
  "dotted eighth": ["eighth", 1],
};
const BENDS = { none: 0, "a quarter tone": 0.5, "a semitone": 1, "a tone": 2, "three semitones": 3, "two tones": 4 };
const LINKS = { nothing: null, "a slide or glissando": "slide", "a hammer-on": "hammer_on", "a pull-off": "pull_off" };
const DYNAMICS = "p{1,4}|f{1,4}|m[pf]|f[pz]|sf(p|pp|z|fz)?|rfz?";
const TEXT = { type: "text", maxlength: 100, autocomplete: "off", autocapitalize: "off" };

// A sign belongs to the nearest note on its staff.
function belongs(sign, { bar, note, staff }) {
  if (sign.staff !== staff) return false;
  if (!note) return true;
  if (sign.event_id !== null) return sign.event_id === note.event_id;
  const away = (other) => Math.abs(other.column - sign.column);
  return bar.notes.every((other) => other.staff !== staff || away(other) > away(note) - 0.5);
}

// Those of the selected note or, if a staff is selected, all that it has in the bar.
export const signsAt = (at) => at.bar.signs.filter((sign) => belongs(sign, at));

const deletion = (sign) => ({ action: "delete_sign", sign: sign.id });
export const deleteSign = (at, sign) => correct(at, deletion(sign));

export function deleteMark(at, gone) {
  if (gone.kind === "link" && gone.side === "start") return correct(at, ...withLink(at, at.note.marks, null));
  return correctNote(at, "marks", { marks: at.note.marks.filter((mark) => describeMark(mark) !== describeMark(gone)) });
}

const isLink = (side) => (mark) => mark.kind === "link" && mark.side === side;

// A link has an end on this note and one on the next. The selected note comes last, so that it stays selected.
function withLink(at, marks, name) {
  const ending = (note, own, side) => {
    const link = name ? [{ kind: "link", name, side }] : [];
    return onNote({ note }, "marks", { marks: [...own.filter((mark) => !isLink(side)(mark)), ...link] });
  };
  const next = nextNote(at);
  return [...(next ? [ending(next, next.marks, "stop")] : []), ending(at.note, marks, "start")];
}

export async function bendForm(at) {
  const { marks } = at.note;
  const [bend, link] = [marks.find(({ kind }) => kind === "bend"), marks.find(isLink("start"))];
  const answer = await ask("Bend or slide", [
    choice("Bend by", "bend", Object.keys(BENDS), Object.values(BENDS).indexOf(bend?.semitones ?? 0)),
    nextNote(at) && choice("To the next note", "link", Object.keys(LINKS), Object.values(LINKS).indexOf(link?.name ?? null)),
  ]);
  if (!answer) return;
  const semitones = Object.values(BENDS)[answer.bend];
  const bent = [...marks.filter((mark) => mark !== bend), ...(semitones ? [{ kind: "bend", semitones }] : [])];
  await correct(at, ...withLink(at, bent, answer.link ? Object.values(LINKS)[answer.link] : link?.name));
}

export function newSign({ bar, note, staff }, details) {
  const [left, , right] = bar.area;
  const x = note?.column ?? bar.notes.find((own) => own.staff === staff)?.column ?? left + 1;
  return { action: "sign", staff: bar.staves[staff].id, x: Math.min(right, Math.max(left, x)), ...details };
}

const signOf = (at, kind) => signsAt(at).find((sign) => sign.kind === kind);

// Empty text deletes the old sign.
function replacing(at, kind, typed, details = {}) {
  const [old, text] = [signOf(at, kind), typed.trim()];
  if (text === (old?.text ?? "") && (details.above ?? old?.above) === old?.above) return [];
  const [left, , right] = at.bar.area;
  const place = old && { x: Math.min(right, Math.max(left, old.column)), above: old.above };
  return [old && deletion(old), text && newSign(at, { kind, text, ...place, ...details })].filter(Boolean);
}

const make = (at, corrections) => corrections.length && correct(at, ...corrections);

export async function chordForm(at) {
  const attributes = { ...TEXT, value: signOf(at, "chord_symbol")?.text, placeholder: "F#m7, Bb/D, Am x02210" };
  const answer = await ask("Chord symbol", [
    field("Chord", "text", attributes),
    field("Figured bass", "figures", { ...TEXT, value: signOf(at, "figures")?.text, placeholder: "6 4, #6" }),
  ]);
  if (answer) await make(at, [...replacing(at, "chord_symbol", answer.text), ...replacing(at, "figures", answer.figures)]);
}

export async function dynamicForm(at) {
  const pedal = signOf(at, "pedal");
  const pedals = ["none", "pedal down", "pedal up"];
  const answer = await ask("Dynamic and pedal", [
    field("Dynamic", "text", {
      ...TEXT,
      value: signOf(at, "dynamic")?.text,
      pattern: DYNAMICS,
      placeholder: "p, mf, sfz",
    }),
    choice("Pedal", "pedal", pedals, pedals.indexOf(pedal?.text ?? "none")),
  ]);
  if (!answer) return;
  const corrections = replacing(at, "dynamic", answer.text);
  const wanted = pedals[answer.pedal];
  if (pedal && wanted !== pedal.text) corrections.push(deletion(pedal));
  if (wanted !== "none" && wanted !== pedal?.text) corrections.push(newSign(at, { kind: wanted.replace(" ", "_") }));
  await make(at, corrections);
}

export async function wordsForm(at) {
  const [words, metronome] = [signOf(at, "words"), signOf(at, "metronome")];
  const [value, dots, perMinute] = metronome?.metronome ?? ["quarter", 0];
  const beats = { ...BEATS, [`${"dotted ".repeat(dots)}${value}`]: [value, dots] };
  const answer = await ask("Words and tempo", [
    field("Words", "words", { ...TEXT, value: words?.text, placeholder: "Allegro, rit., dolce" }),
    field("Under the staff", "under", { type: "checkbox", checked: words?.above === false }),
    field("Beats a minute", "pace", { type: "number", min: 10, max: 500, value: perMinute }),
    choice(
      "Beat",
      "beat",
      Object.keys(beats),
      Object.values(beats).findIndex((own) => `${own}` === `${[value, dots]}`),
    ),
    field("Rehearsal letter", "letter", { ...TEXT, value: signOf(at, "rehearsal")?.text }),
  ]);
  if (!answer) return;
  const corrections = [
    ...replacing(at, "words", answer.words, { above: !answer.under }),
    ...replacing(at, "rehearsal", answer.letter),
  ];
  const beat = Object.values(beats)[answer.beat];
  if (`${[...beat, answer.pace]}` !== `${[value, dots, perMinute]}`) {
    const mark = { kind: "metronome", value: beat[0], dots: beat[1], per_minute: Number(answer.pace) };
    corrections.push(...[metronome && deletion(metronome), answer.pace && newSign(at, mark)].filter(Boolean));
  }
  await make(at, corrections);
}

export async function marksForm(at) {
  const has = (mark) => at.note.marks.find((own) => describeMark(own) === describeMark(mark));
  const offered = MARKS.filter((mark) => at.note.pitch || mark.kind === "fermata" || has(mark));
  const boxes = offered.map((mark, i) =>
    field(describeMark(mark), i, { type: "checkbox", checked: Boolean(has(mark)) }),
  );
  const fingers = at.note.marks.flatMap(({ finger }) => finger ?? []).join(" ");
  const answer = await ask("Marks", [
    html("div", { class: "ticks" }, ...boxes),
    at.note.pitch && field("Fingers", "fingers", { ...TEXT, value: fingers, pattern: "[0-5 ]*", inputmode: "numeric" }),
  ]);
  if (!answer) return;
  const others = at.note.marks.filter((own) => own.kind !== "fingering" && !offered.some((mark) => has(mark) === own));
  const fingerings = (answer.fingers?.match(/\d/g) ?? []).map((finger) => ({
    kind: "fingering",
    finger: Number(finger),
  }));
  const ticked = offered.filter((_, i) => answer[i]).map((mark) => has(mark) ?? mark);
  await correctNote(at, "marks", { marks: [...others, ...ticked, ...fingerings] });
}

// One that runs into the next line has a half in each.
function span(at, kind, end) {
  const half = ({ bar, staff }, ends) => ({ action: "span", kind, staff: bar.staves[staff].id, ...ends });
  const [first, last] = [at.note.event_id, end.note.event_id];
  if (end.system === at.system) return [half(at, { first, last })];
  return [{ ...half(end, { last }), ...end.place }, half(at, { first })];
}

export async function spanForm(at) {
  const ends = await gather(notesFrom(at, 2));
  const isLater = (end) => end.system > at.system || end.note.column > at.note.column + 0.6;
  const next = ends.findIndex((end) => isLater(end) && end.note.pitch && end.note.voice === at.note.voice);
  const names = ends.map(({ bar, note }) => `Bar ${bar.number}: ${describeNote(note)}`);
  const answer = await ask("Slur or line from this note", [
    choice("Add", "kind", Object.keys(SPANS), 0),
    choice("Up to", "end", names, Math.max(0, next)),
  ]);
  if (!answer) return;
  const [kind, end] = [Object.values(SPANS)[answer.kind], ends[answer.end]];
  if (kind === "slur" && !(isLater(end) && at.note.pitch && end.note.pitch))
    notify("A slur leads from a note to a later one.");
  else await correct(at, ...span(at, kind, end));
}

export async function deleteForm(at) {
  const near = signsAt(at);
  const all = [...near, ...at.bar.signs.filter((sign) => sign.staff === at.staff && !near.includes(sign))];
  const signs = all.filter((sign, i) => all.findIndex(({ id }) => id === sign.id) === i);
  if (!signs.length)
    return ask("Delete a sign", [html("p", {}, "This staff has no slur, sign or words in this bar.")], null);
  const names = signs.map((sign) =>
    near.includes(sign) || !at.note ? sign.text : `${sign.text}, elsewhere in the bar`,
  );
  const answer = await ask(`Delete from bar ${at.bar.number}`, [choice("Sign", "sign", names, 0)], "Delete");
  if (answer) await deleteSign(at, signs[answer.sign]);
}
