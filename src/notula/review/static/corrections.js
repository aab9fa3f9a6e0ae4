// Corrections to notes and rests. `at` is the selection as the user saw it when asking for them.

import { notify } from "./dom.js";
import { between } from "./geometry.js";
import { correct } from "./saving.js";
import { current } from "./store.js";

export const VALUES = ["long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th"];
const written = (note) => (16 / 2 ** VALUES.indexOf(note.value)) * (2 - 0.5 ** note.dots);
const SECOND_ASIDE = 1.6; // staff spaces; the heads of a second stand on both sides of their stem
const LAST_STEP_ON_THE_STAFF = 5;
const near = (a, b) => Math.abs(a - b) < 1e-6;

export const onNote = ({ note }, action, details = {}) => ({
  action,
  event: note.event_id,
  head: note.head_id,
  ...details,
});
// The note that a suggested correction is about, if any.
export const namedBy = (bar, { event, head }) =>
  bar.notes.find((note) => note.event_id === event && (head ?? note.head_id) === note.head_id);
// In a bar that is not in doubt, only a suggestion about the chosen note is offered.
export const isOffered = ({ bar, note }, suggestion) =>
  Boolean(suggestion && (bar.doubts.length || (note && suggestion.correction.event === note.event_id)));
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

// The ways to make a tuplet of this number from the selected note on, the likeliest first. Each is its notes.
export function tupletRuns(at, number) {
  const { bar, note } = at;
  const later = voice(at).filter((own) => own.event >= note.event);
  const total = (run) => run.reduce((sum, own) => sum + written(own), 0);
  const runs = later
    .map((_, last) => later.slice(0, last + 1))
    .filter((run) => run.length > 1 && Number.isInteger(Math.log2(total(run) / number)))
    .filter((run) => run.some((own) => written({ ...own, dots: 0 }) <= total(run) / number)); // or it has another number
  // What the voice would last if only the selected note's tuplet were undone.
  const inOldTuplet = (own) => tupletOf(at).includes(own.event_id);
  const plain = voice(at).reduce((sum, own) => sum + (inOldTuplet(own) ? written(own) : own.duration), 0);
  const normal = { 2: 3, 4: 3 }[number] ?? 2 ** Math.floor(Math.log2(number));
  const fills = (run) => near(plain - total(run) * (1 - normal / number), (4 * bar.metre[0]) / bar.metre[1]);
  const merit = (run) => 2 * fills(run) + !run.at(-1).beamed + 1.5 * (run.length === number);
  return runs.sort((a, b) => merit(b) - merit(a));
}

// One that is there already goes in the same request, so that it stays if the new one is refused.
export function setTuplet(at, number, run) {
  const clearing = at.note.tuplet ? [onNote(at, "tuplet", { events: tupletOf(at), number: 0 })] : [];
  if (!number) return at.note.tuplet && correct(at, ...clearing);
  if (!run) return notify(`The notes from here on do not make ${number} equal ones. Select the tuplet’s first note.`);
  return correct(at, ...clearing, onNote(at, "tuplet", { events: run.map((own) => own.event_id), number }));
}

// What follows the note without a break moves with its end.
export function setValue(at, value, dots) {
  const line = [at.note];
  for (const own of voice(at).filter((other) => other.onset > at.note.onset && !at.note.grace))
    if (near(line.at(-1).onset + line.at(-1).duration, own.onset)) line.push(own);
  return correctNote(at, "value", {
    value,
    dots,
    followers: line.slice(1).map((own) => own.event_id),
    keep_beam: true,
  });
}

// A tuplet changes voice as a whole. The notes join those of that voice, unless they are to take the place of some.
export function setVoice(at, number, wholeStaff) {
  const onStaff = at.bar.notes.filter((own) => own.staff === at.note.staff && !own.grace);
  const moved = wholeStaff ? onStaff : onStaff.filter((own) => tupletOf(at).includes(own.event_id));
  const there = onStaff.filter((own) => own.voice === number && !moved.includes(own));
  const swaps = there.some((own) => moved.some((other) => Math.abs(own.column - other.column) < 0.8));
  const events = [...new Set([at.note, ...moved, ...(swaps ? [] : there)].map((own) => own.event_id))];
  return correctNote(at, "voice", { events, voice: number, in_line: true });
}

export async function toggleTie(at) {
  const tied = !at.note.tied && !at.note.tie_waits;
  const saved = await correctNote(at, "tie", { tied });
  if (saved && current().note?.tie_waits) notify("The tie will show once the next note has the same pitch.");
}

// In the selected note's voice and bar.
export function nextNote({ bar, note }) {
  const inLine = (own) => own.staff === note.staff && own.voice === note.voice && own.grace === note.grace;
  return bar.notes.find((own) => inLine(own) && own.pitch && own.event > note.event);
}

export function toggleBeam(at) {
  const { note } = at;
  if (note.beamed) return correctNote(at, "beam", { to: null });
  const next = nextNote(at);
  if (next && [note, next].every((own) => written({ ...own, dots: 0 }) < 1))
    return correctNote(at, "beam", { to: next.event_id });
  notify("A beam joins this note to the next in its bar, and both must be shorter than a quarter.");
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

// The chord that a head at this place belongs to, unless another voice of the staff is silent there.
function chordAt(notes, x, y) {
  const beside = notes.filter((note) => note.pitch && !note.grace && Math.abs(note.x - x) < SECOND_ASIDE);
  const nearest = beside.sort((a, b) => Math.abs(a.y - y) - Math.abs(b.y - y))[0];
  if (!nearest) return null;
  const sounds = (note) => note.onset <= nearest.onset && nearest.onset < note.onset + note.duration - 1e-6;
  const sounding = new Set(notes.filter(sounds).map((note) => note.voice));
  const inLine = Math.abs(nearest.x - x) < 0.8 || Math.abs(nearest.y - y) < 0.8;
  return inLine && notes.every((note) => sounding.has(note.voice)) ? nearest : null;
}

// Ledger lines may lie wider apart than the staff's, so out there a head that the reader has seen knows better.
function stepAt(bar, staff, x, y) {
  const { middle, space } = bar.staves[staff];
  const step = Math.round((2 * (between(middle, x) - y)) / space);
  const isHere = (head) => head[2] === staff && Math.abs(head[0] - x) < 0.7 && Math.abs(head[1] - y) < 0.4;
  return (Math.abs(step) > LAST_STEP_ON_THE_STAFF && bar.unused_heads.find(isHere)?.[3]) || step;
}

// At a place on the scan. A new chord takes the value of the note before it.
export function addNoteAt(at, x, y) {
  const { bar, staff } = at;
  const step = stepAt(bar, staff, x, y);
  const own = bar.notes.filter((note) => note.staff === staff);
  if (own.some((note) => note.step === step && Math.abs(note.x - x) < 0.8)) return;
  const chord = chordAt(own, x, y);
  if (chord) return correctNote({ ...at, note: chord }, "add_head", { step });
  // On a tilted page, a column is not upright.
  const nearest = bar.notes.toSorted((a, b) => Math.hypot(a.x - x, a.y - y) - Math.hypot(b.x - x, b.y - y))[0];
  const lean = nearest ? nearest.column - nearest.x : 0;
  const place = Math.min(bar.area[2], Math.max(bar.area[0], x + (Math.abs(lean) < 1 ? lean : 0)));
  const before = own.findLast((note) => note.column < place - 0.6);
  const after = own.every((note) => note.voice === 1) ? before?.event_id : null;
  const column = bar.notes.find((note) => Math.abs(note.column - place) < 0.8)?.column;
  return add(at, { x: column ?? place, step, value: before?.value ?? "quarter", after });
}
