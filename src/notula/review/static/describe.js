// Notes and corrections in words.

import { counted } from "./dom.js";

const lengthOf = ({ value, dots = 0 }) => `${["", "dotted ", "double-dotted "][dots]}${value}`;
const spaced = (name) => name.replaceAll("_", " ");

export function describeNote(note) {
  const length = lengthOf(note);
  const name = note.pitch ? `${note.pitch.replaceAll("#", "♯").replaceAll("b", "♭")}, ${length}` : `${length} rest`;
  return note.voice > 1 ? `${name}, voice ${note.voice}` : name;
}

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
};

export function describeCorrections({ bar, note }, corrections) {
  const words = corrections.map((own) => WORDS[own.action]?.(own) ?? spaced(own.action));
  const subject = note && "event" in corrections[0] ? ` · ${describeNote(note)}` : "";
  return `Bar ${bar.number}${subject}: ${words.join(", ")}`;
}
