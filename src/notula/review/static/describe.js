// Notes and corrections in words.

import { counted } from "./dom.js";

const lengthOf = ({ value, dots = 0 }) => `${["", "dotted ", "double-dotted "][dots]}${value}`;
const spaced = (name) => name.replaceAll("_", " ");

export function describeNote(note) {
  const length = lengthOf(note);
  const { kind, name: drum, string, fret } = note.sound ?? {};
  const other = { drum: drum || "Drum", slash: "Slash", fret: `Fret ${fret} on string ${string}` }[kind];
  const pitch = other ?? note.pitch?.replaceAll("#", "♯").replaceAll("b", "♭");
  const name = pitch ? `${pitch}, ${length}` : `${length} rest`;
  return note.voice > 1 ? `${name}, voice ${note.voice}` : name;
}

export const describeMark = ({ kind, name, finger }) =>
  kind === "fingering" ? `finger ${finger}` : spaced(name ?? kind);

const MOST_NAMED = 3; // of the corrections in one request

const WORDS = {
  pitch: ({ steps }) => `move ${steps > 0 ? "up" : "down"} ${counted(Math.abs(steps), "step")}`,
  accidental: ({ accidental }) => (accidental ? spaced(accidental) : "no accidental"),
  value: (own) => `make it ${lengthOf(own)}`,
  tie: ({ tied }) => (tied ? "tie" : "no tie"),
  grace: ({ grace }) => (grace ? "grace note" : "full-sized note"),
  tuplet: ({ number }) => (number ? `tuplet of ${number}` : "no tuplet"),
  voice: ({ voice }) => `voice ${voice}`,
  syllable: ({ verse, text, hyphen }) => `verse ${verse} “${text}${hyphen ? "-" : ""}”`,
  add_head: () => "add a note to the chord",
  add: (own) => `add a ${own.step === null ? "rest" : "note"}, ${lengthOf(own)}`,
  barline: ({ style, repeat_start }) => spaced(style) + (repeat_start ? ", a repeat starts" : ""),
  clef: ({ sign, line }) => `${sign} clef on line ${line}`,
  key: ({ fifths }) => `key of ${counted(Math.abs(fifths), fifths < 0 ? "flat" : "sharp")}`,
  metre: ({ beats, unit }) => `time signature ${beats}/${unit}`,
  check: () => "it is right",
  beam: ({ to }) => (to === null ? "no beam to the next note" : "beam to the next note"),
  head: ({ sound, drum_name: drum, shape, string, fret }) =>
    sound === "fret" ? `fret ${fret} on string ${string}` : `${drum || sound}, ${shape} head`,
  marks: ({ marks }) => marks.map(describeMark).join(" and ") || "no marks",
  sign: ({ kind, text }) => (text ? `add “${text}”` : `add ${spaced(kind)}`),
  span: ({ kind }) => `add ${kind}`,
  delete_sign: () => "delete a sign",
  ending: ({ passes, under }) => (passes.length ? `ending ${passes.join(", ")}` : under ? "" : "no ending"),
  long_rest: ({ bars }) => (bars ? `rest of ${bars} bars` : "no long rest"),
  bar_repeat: ({ repeats }) => (repeats ? "repeat the bar before" : "no bar repeat"),
  heading: ({ title, starts_a_piece: starts }) => (starts === false ? "no new piece" : `title “${title}”`),
  staff: () => "which part the staff belongs to",
  tremolo: ({ strokes }) => (strokes ? `tremolo of ${counted(strokes, "stroke")}` : "no tremolo"),
  split_system: () => "a line of its own",
  join_systems: () => "join the next line",
  add_staff: ({ bars }) => (bars ? "add a line" : "add a staff"),
  dismiss: () => "a warning is settled",
  part: ({ name }) => `part “${name}”`,
};

export function describeCorrections({ bar, note }, corrections) {
  const words = [...new Set(corrections.map((own) => WORDS[own.action]?.(own) ?? spaced(own.action)))].filter(Boolean);
  if (words.length > MOST_NAMED) words.splice(MOST_NAMED, Infinity, `and ${words.length - MOST_NAMED} more`);
  const subject = note && "event" in corrections[0] ? ` · ${describeNote(note)}` : "";
  return `Bar ${bar?.number ?? ""}${subject}: ${words.join(", ")}`;
}
