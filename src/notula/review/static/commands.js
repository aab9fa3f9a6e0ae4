// Everything that a key or a button can do. `needs` names the selection that a command works on.

import { addBeside, correctNote, toggleTie } from "./corrections.js";
import { ask } from "./dialog.js";
import { html } from "./dom.js";
import * as forms from "./forms.js";
import { across, along, toDoubt, toNumber } from "./moves.js";
import { togglePlay } from "./player.js";
import { change, correct, current, enqueue, select, store } from "./store.js";
import { toggleZoom } from "./systems.js";

const NEEDS = {
  bar: ({ bar }) => bar,
  event: ({ note }) => note,
  note: ({ note }) => note?.pitch,
  doubt: ({ bar }) => bar?.doubts.length,
  undo: () => store.layout.can_undo,
  redo: () => store.layout.can_redo,
};

const pitch = (title, key, steps, icon) => ({
  title,
  key,
  icon,
  needs: "note",
  run: () => correctNote("pitch", { steps }),
});

const accidental = (title, key, icon) => ({
  title,
  key,
  icon,
  needs: "note",
  pressed: (note) => note.accidental === icon,
  run: ({ note }) => correctNote("accidental", { accidental: note.accidental === icon ? null : icon }),
});

const value = (name, key) => ({
  title: `${name[0].toUpperCase()}${name.slice(1)} note or rest`,
  key,
  icon: name,
  needs: "event",
  pressed: (note) => note.value === name,
  run: () => correctNote("value", { value: name, dots: 0 }),
});

const suggestion = (index, key) => ({
  title: `Take suggestion ${index + 1}`,
  key,
  needs: "doubt",
  run: ({ bar }) => bar.suggestions[index] && change("corrections", bar.suggestions[index].correction),
});

async function accept() {
  await correct({ action: "check" });
  await toDoubt(1);
}

function showKeys() {
  const rows = Object.values(COMMANDS)
    .filter(({ key }) => key)
    .map(({ title, key }) => html("div", {}, title, html("kbd", {}, key)));
  return ask(
    "Keys",
    [
      html("div", { class: "keys" }, ...rows),
      html("p", {}, "Double-click the scan to add a note where one was missed."),
    ],
    null,
  );
}

export const COMMANDS = {
  next: { title: "Next bar to check", key: "N", run: () => toDoubt(1) },
  previous: { title: "Previous bar to check", key: "Shift+N", run: () => toDoubt(-1) },
  accept: { title: "This bar is right", key: "Enter", needs: "doubt", run: accept },
  first: suggestion(0, "Q"),
  second: suggestion(1, "W"),
  third: suggestion(2, "E"),
  right: { title: "Next note", key: "→", run: () => along(1) },
  left: { title: "Previous note", key: "←", run: () => along(-1) },
  nextBar: { title: "Next bar", key: "Shift+→", run: () => along(1, true) },
  previousBar: { title: "Previous bar", key: "Shift+←", run: () => along(-1, true) },
  above: { title: "Note or staff above", key: "Alt+↑", run: () => across(-1) },
  below: { title: "Note or staff below", key: "Alt+↓", run: () => across(1) },
  jump: { title: "Go to a bar", key: "J", run: toNumber },
  clear: { title: "Select nothing", key: "Escape", needs: "bar", run: () => select(0, null) },
  zoom: { title: "Enlarge, or fit again", key: "Z", icon: "zoom", run: toggleZoom },
  play: { title: "Play from here, or stop", key: "Space", icon: "play", run: togglePlay },
  undo: { title: "Undo", key: "Ctrl+Z", icon: "undo", needs: "undo", run: () => change("undo") },
  redo: { title: "Redo", key: "Ctrl+Shift+Z", also: "Ctrl+Y", icon: "redo", needs: "redo", run: () => change("redo") },
  up: pitch("Step up", "↑", 1, "up"),
  down: pitch("Step down", "↓", -1, "down"),
  octaveUp: pitch("Octave up", "Shift+↑", 7),
  octaveDown: pitch("Octave down", "Shift+↓", -7),
  sharp: accidental("Sharp", "+", "sharp"),
  flat: accidental("Flat", "-", "flat"),
  natural: accidental("Natural", "=", "natural"),
  doubleSharp: accidental("Double sharp", "X", "double_sharp"),
  doubleFlat: accidental("Double flat", "_", "double_flat"),
  whole: value("whole", "7"),
  half: value("half", "6"),
  quarter: value("quarter", "5"),
  eighth: value("eighth", "4"),
  "16th": value("16th", "3"),
  "32nd": value("32nd", "2"),
  "64th": value("64th", "1"),
  dot: {
    title: "Dot",
    key: ".",
    icon: "dot",
    needs: "event",
    pressed: (note) => note.dots > 0,
    run: ({ note }) => correctNote("value", { value: note.value, dots: note.dots ? 0 : 1 }),
  },
  length: { title: "Any other length", key: "O", label: "…", needs: "event", run: forms.lengthForm },
  tie: { title: "Tie", key: "T", label: "Tie", needs: "note", pressed: (note) => note.tied, run: toggleTie },
  grace: {
    title: "Grace note",
    key: "G",
    icon: "grace",
    needs: "note",
    pressed: (note) => note.grace,
    run: ({ note }) => correctNote("grace", { grace: !note.grace }),
  },
  tuplet: {
    title: "Tuplet",
    key: "U",
    label: "Tuplet",
    needs: "event",
    pressed: (note) => note.tuplet,
    run: forms.tupletForm,
  },
  voice: { title: "Voice", key: "V", label: "Voice", needs: "event", run: forms.voiceForm },
  syllable: { title: "Syllable", key: "L", label: "Lyric", needs: "note", run: forms.syllableForm },
  addNote: { title: "Add a note after", key: "A", label: "Note", needs: "bar", run: () => addBeside(1, false) },
  addNoteBefore: { title: "Add a note before", key: "Shift+A", needs: "bar", run: () => addBeside(-1, false) },
  addRest: { title: "Add a rest after", key: "R", label: "Rest", needs: "bar", run: () => addBeside(1, true) },
  addRestBefore: { title: "Add a rest before", key: "Shift+R", needs: "bar", run: () => addBeside(-1, true) },
  addHead: {
    title: "Add a note to the chord",
    key: "H",
    label: "Chord",
    needs: "note",
    run: () => correctNote("add_head"),
  },
  remove: {
    title: "Delete the note or rest",
    key: "Delete",
    also: "Backspace",
    icon: "bin",
    needs: "event",
    run: () => correctNote("delete"),
  },
  split: {
    title: "Add a barline after the note",
    key: "B",
    label: "Split",
    needs: "event",
    run: () => correctNote("add_barline"),
  },
  join: {
    title: "Delete the bar’s barline",
    key: "Shift+B",
    label: "Join",
    needs: "bar",
    run: () => correct({ action: "delete_barline" }),
  },
  barline: { title: "Repeats and double bars", key: "D", label: "Ends", needs: "bar", run: forms.barlineForm },
  clef: { title: "Clef", key: "C", label: "Clef", needs: "bar", run: forms.clefForm },
  key: { title: "Key signature", key: "K", label: "Key", needs: "bar", run: forms.keyForm },
  metre: { title: "Time signature", key: "M", label: "Time", needs: "bar", run: forms.metreForm },
  help: { title: "Show the keys", key: "?", label: "?", run: showKeys },
};

export const possible = (command) => !command.needs || Boolean(NEEDS[command.needs](current()));

export const perform = (command) => enqueue(() => possible(command) && command.run(current()));
