// Everything that a key or a button can do. `needs` names the selection that a command works on.
// One that `repeats` does so while its key is down, and on every click of a quick run. A `form` opens a dialog.
// While the transposed music is shown, only those marked `anywhere` work, so that nothing is changed unseen.

import { addBeside, correctNote, isOffered, namedBy, setValue, toggleBeam, toggleTie } from "./corrections.js";
import { ask } from "./dialog.js";
import { html, notify } from "./dom.js";
import * as forms from "./forms.js";
import * as frame from "./frame.js";
import { redo, undo } from "./history.js";
import { lyricsForm } from "./lyrics.js";
import { across, along, toDoubt, toNumber } from "./moves.js";
import { outbox } from "./outbox.js";
import { togglePlay } from "./player.js";
import { loopAtSelection } from "./practice.js";
import { enqueue } from "./queue.js";
import { mendAll, recurrences } from "./recurring.js";
import { correct } from "./saving.js";
import { print, toggleSheets } from "./sheets.js";
import * as signs from "./signs.js";
import { systemForm } from "./staves.js";
import { current, select, store } from "./store.js";
import { holdKeys, isCharacter, takeHeld } from "./typeahead.js";
import { toggleZoom, zoomIn, zoomOut } from "./zoom.js";

const NEEDS = {
  bar: ({ bar }) => bar,
  event: ({ note }) => note,
  note: ({ note }) => note?.pitch,
  doubt: ({ bar }) => bar?.doubts.length,
  recurrence: () => recurrences().length,
  undo: () => store.layout?.can_undo || outbox.length,
  redo: () => store.layout?.can_redo,
};
const NEEDED = { bar: "a bar", event: "a note or rest", note: "a note" };

const pitch = (title, key, steps, icon) => ({
  title,
  key,
  icon,
  needs: "note",
  repeats: true,
  run: (at) => correctNote(at, "pitch", { steps }),
});

const accidental = (title, key, icon) => ({
  title,
  key,
  icon,
  needs: "note",
  pressed: (note) => note.accidental === icon,
  run: (at) => correctNote(at, "accidental", { accidental: at.note.accidental === icon ? null : icon }),
});

const value = (name, key) => ({
  title: `${name[0].toUpperCase()}${name.slice(1)} note or rest`,
  key,
  icon: name,
  needs: "event",
  pressed: (note) => note.value === name,
  run: (at) => setValue(at, name, 0),
});

const suggestion = (index, key) => ({
  title: `Take suggestion ${index + 1}`,
  key,
  needs: "bar",
  run: (at) => isOffered(at, at.bar.suggestions[index]) && take(at, at.bar.suggestions[index].correction),
});

function take(at, correction) {
  return correct({ ...at, note: namedBy(at.bar, correction) }, correction);
}

async function accept(at) {
  await correct(at, { action: "check" });
  await toDoubt(1);
}

// Not awaited, since it takes its own turn to send what is unsaved.
function showAndPrint() {
  if (!store.arranging) toggleSheets();
  print();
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
  next: { title: "Next bar to check", key: "N", repeats: true, run: () => toDoubt(1) },
  previous: { title: "Previous bar to check", key: "Shift+N", repeats: true, run: () => toDoubt(-1) },
  accept: { title: "This bar is right", key: "Enter", needs: "doubt", run: accept },
  first: suggestion(0, "Q"),
  second: suggestion(1, "W"),
  third: suggestion(2, "E"),
  all: { title: "The same wherever it recurs", key: "Shift+Q", needs: "recurrence", run: mendAll },
  right: { title: "Next note", key: "→", icon: "right", repeats: true, run: () => along(1) },
  left: { title: "Previous note", key: "←", icon: "left", repeats: true, run: () => along(-1) },
  nextBar: { title: "Next bar", key: "Shift+→", repeats: true, run: () => along(1, true) },
  previousBar: { title: "Previous bar", key: "Shift+←", repeats: true, run: () => along(-1, true) },
  above: { title: "Note or staff above", key: "Alt+↑", repeats: true, run: () => across(-1) },
  below: { title: "Note or staff below", key: "Alt+↓", repeats: true, run: () => across(1) },
  jump: { title: "Go to a bar, page or piece", key: "J", label: "Go to", form: toNumber },
  clear: { title: "Select nothing", key: "Escape", needs: "bar", run: () => select(0, null) },
  zoom: { title: "Enlarge, or fit again", key: "Z", run: () => toggleZoom() },
  larger: { title: "Larger", key: ">", icon: "larger", repeats: true, run: zoomIn },
  smaller: { title: "Smaller", key: "<", icon: "smaller", repeats: true, run: zoomOut },
  play: { title: "Play from here, or stop", key: "Space", icon: "play", anywhere: true, run: togglePlay },
  loopFrom: {
    title: "Loop from this bar",
    key: "[",
    label: "From here",
    needs: "bar",
    run: () => loopAtSelection("first"),
  },
  loopTo: {
    title: "Loop up to this bar",
    key: "]",
    label: "To here",
    needs: "bar",
    run: () => loopAtSelection("last"),
  },
  arrange: { title: "Transpose and print, or go back", key: "P", anywhere: true, run: toggleSheets },
  print: { title: "Print", key: "Ctrl+P", anywhere: true, run: showAndPrint },
  undo: { title: "Undo", key: "Ctrl+Z", icon: "undo", needs: "undo", repeats: true, run: undo },
  redo: { title: "Redo", key: "Ctrl+Shift+Z", also: "Ctrl+Y", icon: "redo", needs: "redo", repeats: true, run: redo },
  up: pitch("Step up", "↑", 1, "up"),
  down: pitch("Step down", "↓", -1, "down"),
  octaveUp: pitch("Octave up", "Shift+↑", 7, "octave_up"),
  octaveDown: pitch("Octave down", "Shift+↓", -7, "octave_down"),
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
    run: (at) => setValue(at, at.note.value, at.note.dots ? 0 : 1),
  },
  length: { title: "Any other length", key: "O", label: "…", needs: "event", form: forms.lengthForm },
  tie: {
    title: "Tie",
    key: "T",
    label: "Tie",
    needs: "note",
    pressed: (note) => note.tied || note.tie_waits,
    run: toggleTie,
  },
  beam: {
    title: "Beam to the next note",
    key: "Shift+T",
    label: "Beam",
    needs: "note",
    pressed: (note) => note.beamed,
    run: toggleBeam,
  },
  grace: {
    title: "Grace note",
    key: "G",
    icon: "grace",
    needs: "note",
    pressed: (note) => note.grace,
    run: (at) => correctNote(at, "grace", { grace: !at.note.grace }),
  },
  tuplet: {
    title: "Tuplet",
    key: "U",
    label: "Tuplet",
    needs: "event",
    pressed: (note) => note.tuplet,
    form: forms.tupletForm,
  },
  voice: { title: "Voice", key: "V", label: "Voice", needs: "event", form: forms.voiceForm },
  head: {
    title: "Fret, drum, slash or head shape",
    key: "Shift+H",
    label: "Head",
    needs: "note",
    form: forms.headForm,
  },
  tremolo: {
    title: "Tremolo",
    key: "Shift+U",
    label: "Tremolo",
    needs: "note",
    pressed: (note) => note.tremolo,
    form: forms.tremoloForm,
  },
  bend: { title: "Bend, slide, hammer-on or pull-off", key: "Shift+F", label: "Bend", needs: "note", form: signs.bendForm },
  syllable: { title: "Lyrics", key: "L", label: "Lyrics", needs: "note", form: lyricsForm },
  marks: { title: "Articulations and fingers", key: "F", label: "Marks", needs: "event", form: signs.marksForm },
  span: { title: "Slur, hairpin or octave line", key: "S", label: "Slur, line", needs: "event", form: signs.spanForm },
  dynamic: { title: "Dynamic and pedal", key: "Y", label: "Dynamic", needs: "bar", form: signs.dynamicForm },
  chord: { title: "Chord symbol and figured bass", key: "Shift+C", label: "Chord symbol", needs: "bar", form: signs.chordForm },
  words: { title: "Words and tempo", key: "Shift+W", label: "Words", needs: "bar", form: signs.wordsForm },
  unsign: {
    title: "Delete a slur, sign or words",
    key: "Shift+Delete",
    also: "Shift+Backspace",
    icon: "bin",
    needs: "bar",
    form: signs.deleteForm,
  },
  addNote: { title: "Add a note after", key: "A", label: "Note", needs: "bar", run: (at) => addBeside(at, 1, false) },
  addNoteBefore: {
    title: "Add a note before",
    key: "Shift+A",
    label: "Note before",
    needs: "bar",
    run: (at) => addBeside(at, -1, false),
  },
  addRest: { title: "Add a rest after", key: "R", label: "Rest", needs: "bar", run: (at) => addBeside(at, 1, true) },
  addRestBefore: {
    title: "Add a rest before",
    key: "Shift+R",
    label: "Rest before",
    needs: "bar",
    run: (at) => addBeside(at, -1, true),
  },
  addHead: {
    title: "Add a note to the chord",
    key: "H",
    label: "To chord",
    needs: "note",
    run: (at) => correctNote(at, "add_head"),
  },
  remove: {
    title: "Delete the note or rest",
    key: "Delete",
    also: "Backspace",
    icon: "bin",
    needs: "event",
    run: (at) => correctNote(at, "delete"),
  },
  split: {
    title: "Add a barline after the note",
    key: "B",
    label: "Split",
    needs: "event",
    run: (at) => correctNote(at, "add_barline"),
  },
  join: {
    title: "Delete the bar’s barline",
    key: "Shift+B",
    label: "Join",
    needs: "bar",
    run: (at) => correct(at, { action: "delete_barline" }),
  },
  barline: { title: "Repeats and double bars", key: "D", label: "Barline", needs: "bar", form: forms.barlineForm },
  ending: { title: "First and second endings", key: "Shift+E", label: "Ending", needs: "bar", form: frame.endingForm },
  leap: { title: "Segno, coda, D.C. and Fine", key: "Shift+J", label: "Jump", needs: "bar", form: frame.jumpForm },
  longRest: {
    title: "Long rest or bar repeat",
    key: "Shift+M",
    label: "Long rest",
    needs: "bar",
    form: frame.restForm,
  },
  heading: { title: "Title, or a new piece", key: "I", label: "Title, piece", needs: "bar", form: frame.headingForm },
  staff: {
    title: "Which part the staff belongs to",
    key: "Shift+S",
    label: "Staff",
    needs: "bar",
    form: frame.staffForm,
  },
  system: { title: "Split, join, add or delete staves", key: "Shift+L", label: "Line", needs: "bar", form: systemForm },
  part: { title: "Part name and instrument", key: "Shift+I", label: "Part", needs: "bar", form: frame.partForm },
  clef: { title: "Clef", key: "C", label: "Clef", needs: "bar", form: forms.clefForm },
  key: { title: "Key signature", key: "K", label: "Key", needs: "bar", form: forms.keyForm },
  metre: { title: "Time signature", key: "M", label: "Time", needs: "bar", form: forms.metreForm },
  help: { title: "Show the keys", key: "?", label: "?", anywhere: true, form: showKeys },
};

const allowed = (command) => command.anywhere || !store.arranging;
export const possible = (command) => allowed(command) && (!command.needs || Boolean(NEEDS[command.needs](current())));

// Where the form cannot open, another dialog does, so that the words typed for it are not taken for commands.
function openForm(command) {
  if (possible(command)) return command.form(current());
  const advice = allowed(command) ? `Select ${NEEDED[command.needs]} first.` : "Go back to the scan first.";
  return ask(command.title, [html("p", {}, advice)], null);
}

function dropHeldKeys() {
  const text = takeHeld().map((event) => (isCharacter(event) ? event.key : " "));
  if (text.length) notify(`That did not work, so what you typed after it was not entered: ${text.join("")}`);
}

// With `meant`, the command is left out if that no longer holds when its turn comes.
export function perform(command, meant = () => true) {
  if (!command.form) return enqueue(() => meant() && possible(command) && command.run(current()));
  holdKeys();
  return enqueue(() => openForm(command), dropHeldKeys);
}
