// Corrections to notes and rests. `at` is the selection as the user saw it when asking for them.

import { notify } from "./dom.js";
import { correct } from "./saving.js";
import { current } from "./store.js";

export const VALUES = ["breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th"];
const written = (note) => (8 / 2 ** VALUES.indexOf(note.value)) * (2 - 0.5 ** note.dots);
const near = (a, b) => Math.abs(a - b) < 1e-6;

export const onNote = ({ note }, action, details = {}) => ({ action, event: note.event_id, head: note.head_id, ...details });
// The note that a suggested correction is about, if any.
export const namedBy = (bar, { event, head }) =>
  bar.notes.find((note) => note.event_id === event && (head ?? note.head_id) === note.head_id);
export const correctNote = (at, action, details) => correct(at, onNote(at, action, details));

// One note for each chord or rest in the selected note's voice.
function voice({ bar, note }) {
  const own = bar.notes.filter((other) => other.staff === note.staff && other.voice === note.voice && !other.grace);
  return [...new Map(own.map((other) => [other.event, other])).values()];
}

function tupletOf(at) {
  const { note } = at;
  const members = note.tuplet ? voice(at).filter((other) => other.tuplet?.[1] === note.tuplet[1]) : [note];
  return members.map((other) => other.event_id);
}

// A tuplet starts at the selected note and takes as many as make up its number.
// One that is there already goes in the same request, so that it stays if the new one is refused.
export function setTuplet(at, number) {
  const { note } = at;
  const clearing = note.tuplet ? [onNote(at, "tuplet", { events: tupletOf(at), number: 0 })] : [];
  if (!number) return note.tuplet && correct(at, ...clearing);
  const events = [];
  let total = 0;
  for (const other of voice(at).filter((own) => own.event >= note.event)) {
    events.push(other.event_id);
    total += written(other);
    if (events.length > 1 && Number.isInteger(Math.log2(total / number)))
      return correct(at, ...clearing, onNote(at, "tuplet", { events, number }));
  }
  notify(`The notes from here on do not make ${number} equal ones. Select the tuplet’s first note.`);
}

// A tuplet changes voice as a whole.
export const setVoice = (at, number) => correctNote(at, "voice", { events: tupletOf(at), voice: number });

export async function toggleTie(at) {
  const tied = !at.note.tied;
  const saved = await correctNote(at, "tie", { tied });
  if (saved && tied && !current().note?.tied) notify("The tie will show once the next note has the same pitch.");
}

const add = (at, details) => correct(at, { action: "add", staff: at.bar.staves[at.staff].id, ...details });

// The new note joins the column where other voices start at its time, if there is one.
export function addBeside(at, way, rest) {
  const { bar, note } = at;
  const [left, , right] = bar.area;
  const step = rest ? null : (note?.step ?? 0);
  if (!note) {
    const x = bar.notes.length ? Math.min(...bar.notes.map((other) => other.column)) : (left + right) / 2;
    return add(at, { x, step, value: "quarter" });
  }
  const beyond = (other) => way * (other.column - note.column) > 0.6;
  const neighbour = voice(at)
    .filter(beyond)
    .at(way > 0 ? 0 : -1);
  const limit = neighbour?.column ?? (way > 0 ? right : Math.max(left, note.column - 5));
  const onset = way > 0 ? note.onset + note.duration : note.onset - written({ ...note, dots: 0 });
  const between = bar.notes.filter((other) => beyond(other) && way * (limit - other.column) > 0.6);
  const x = between.find((other) => near(other.onset, onset))?.column ?? (note.column + limit) / 2;
  const after = (way > 0 ? note : neighbour)?.event_id;
  return add(at, { x: Math.min(right, Math.max(left, x)), step, value: note.value, after });
}

// It takes the value of the note before it.
export function addNoteAt(at, x, step) {
  const { bar, staff } = at;
  const own = bar.notes.filter((note) => note.staff === staff);
  const before = own.findLast((note) => note.column < x - 0.6);
  const after = own.every((note) => note.voice === 1) ? before?.event_id : null;
  const column = bar.notes.find((note) => Math.abs(note.column - x) < 0.8)?.column;
  return add(at, { x: column ?? x, step, value: before?.value ?? "quarter", after });
}
