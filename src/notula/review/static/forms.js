// The corrections that need a choice or some text.

import { correctNote, nextNote, setTuplet, setValue, setVoice, tupletRuns, VALUES } from "./corrections.js";
import { describeNote } from "./describe.js";
import { ask, choice, field } from "./dialog.js";
import { counted, html } from "./dom.js";
import { correct } from "./saving.js";

const CLEFS = {
  Treble: ["G", 2, 0],
  Bass: ["F", 4, 0],
  Alto: ["C", 3, 0],
  Tenor: ["C", 4, 0],
  "Treble, an octave lower": ["G", 2, -1],
  "Treble, an octave higher": ["G", 2, 1],
  "Bass, an octave lower": ["F", 4, -1],
  "Treble, two octaves higher": ["G", 2, 2],
  Soprano: ["C", 1, 0],
  "Mezzo-soprano": ["C", 2, 0],
  Baritone: ["F", 3, 0],
  "French violin": ["G", 1, 0],
  Percussion: ["percussion", 3, 0],
};
const FIFTHS = "C♭ G♭ D♭ A♭ E♭ B♭ F C G D A E B F♯ C♯ G♯ D♯ A♯".split(" ");
const UNITS = [1, 2, 4, 8, 16, 32];
const BARLINES = { barline: "Single", double_barline: "Double", final_barline: "Final", repeat_end: "End of a repeat" };
const TUPLETS = { None: 0, "3, a triplet": 3, "2, a duplet": 2, 4: 4, 5: 5, 6: 6, 7: 7, 9: 9 };
const SHAPES = ["normal", "x", "circle-x", "diamond", "triangle", "square", "slash", "lettered"];
// With their keys in General MIDI.
const DRUMS = {
  "Bass drum": 36,
  Snare: 38,
  "Side stick": 37,
  "Closed hi-hat": 42,
  "Open hi-hat": 46,
  "Pedal hi-hat": 44,
  "Ride cymbal": 51,
  "Crash cymbal": 49,
  "High tom": 50,
  "Low-mid tom": 47,
  "Low floor tom": 41,
  "Hand clap": 39,
  Cowbell: 56,
  Tambourine: 54,
  Triangle: 81,
};

export async function clefForm(at) {
  const { bar, note, staff } = at;
  const now = Object.values(CLEFS).findIndex((clef) => `${clef}` === `${note?.clef ?? bar.staves[staff].clef}`);
  const inside = note && bar.notes.some((other) => other.staff === staff && other.column < note.column - 0.6);
  const rows = [choice("Clef", "clef", Object.keys(CLEFS), now)];
  if (inside) rows.push(choice("From", "from", ["the start of the bar", "the selected note"], 0));
  const answer = await ask(`Clef in bar ${bar.number}`, rows);
  if (!answer) return;
  const [sign, line, octave] = Object.values(CLEFS)[answer.clef];
  const before = answer.from === "1" ? note.event_id : null;
  await correct(at, { action: "clef", staff: bar.staves[staff].id, before, sign, line, octave });
}

export async function keyForm(at) {
  const { bar, staff } = at;
  const { key, part } = bar.staves[staff];
  const names = FIFTHS.slice(0, 15).map((major, i) => {
    const signs = i === 7 ? "No sharps or flats" : counted(Math.abs(i - 7), i < 7 ? "flat" : "sharp");
    return `${signs}: ${major} major, ${FIFTHS[i + 3]} minor`;
  });
  const rows = [choice("Key", "key", names, key + 7)];
  if (bar.staves.some((own) => own.part !== part)) {
    rows.push(
      choice("For", "alone", ["all parts", "this part only"], Number(bar.staves.some((own) => own.key !== key))),
    );
  }
  const answer = await ask(`Key from bar ${bar.number}`, rows);
  const staves = bar.staves.filter((own) => own.part === part).map((own) => own.id);
  if (!answer) return;
  await correct(at, { action: "key", fifths: answer.key - 7, staves: answer.alone === "1" ? staves : null });
}

export async function metreForm(at) {
  const { bar } = at;
  const [beats, unit, symbol] = bar.metre;
  const isAdditive = Boolean(symbol?.includes("+"));
  const typed = { type: "text", pattern: "[1-9][0-9]?(\\+[1-9])*", placeholder: "4, or 3+2", required: true };
  const answer = await ask(`Time signature from bar ${bar.number}`, [
    field("Beats", "beats", { ...typed, value: isAdditive ? symbol : beats }),
    choice("Beat unit", "unit", UNITS.map(String), UNITS.indexOf(unit)),
    field("Write 4/4 and 2/2 as C and ¢", "sign", { type: "checkbox", checked: Boolean(symbol) && !isAdditive }),
  ]);
  if (!answer) return;
  const groups = answer.beats.split("+").map(Number);
  const metre = { beats: groups.reduce((sum, own) => sum + own), unit: UNITS[answer.unit] };
  const sign = answer.sign && { "4/4": "common", "2/2": "cut" }[`${answer.beats}/${metre.unit}`];
  await correct(at, { action: "metre", ...metre, symbol: sign, groups: groups.length > 1 ? groups : [] });
}

export async function barlineForm(at) {
  const { bar } = at;
  const answer = await ask(`Barlines of bar ${bar.number}`, [
    choice("At its end", "style", Object.values(BARLINES), Object.keys(BARLINES).indexOf(bar.barline)),
    field("A repeat starts here", "repeat", { type: "checkbox", checked: bar.repeat_start }),
    field("If one ends here, times played", "times", {
      type: "number",
      min: 2,
      max: 99,
      value: bar.repeat_times,
      placeholder: 2,
    }),
  ]);
  if (answer)
    await correct(at, {
      action: "barline",
      style: Object.keys(BARLINES)[answer.style],
      repeat_start: Boolean(answer.repeat),
      times: Number(answer.times) || (bar.repeat_times && 2),
    });
}

export async function lengthForm(at) {
  const { value, dots } = at.note;
  const answer = await ask("Length", [
    choice("Value", "value", VALUES, VALUES.indexOf(value)),
    choice("Dots", "dots", ["0", "1", "2"], dots),
  ]);
  if (answer) await setValue(at, VALUES[answer.value], Number(answer.dots));
}

export async function tupletForm(at) {
  const numbers = Object.values(TUPLETS).sort((a, b) => a - b);
  const names = numbers.map((number) => Object.keys(TUPLETS).find((name) => TUPLETS[name] === number));
  const number = choice("Number", "number", names, numbers.indexOf(at.note.tuplet ? 0 : 3));
  const extent = choice("Over", "run", [], 0);
  const runs = () => (numbers[number.control.value] ? tupletRuns(at, numbers[number.control.value]) : []);
  const offer = () => {
    const option = (run, i) => html("option", { value: i }, `${run.length} notes, up to ${describeNote(run.at(-1))}`);
    extent.control.replaceChildren(...runs().map(option));
    extent.hidden = !runs().length;
  };
  number.addEventListener("change", offer);
  offer();
  const answer = await ask("Tuplet from this note", [number, extent]);
  if (answer) await setTuplet(at, numbers[answer.number], runs()[answer.run ?? 0]);
}

export async function voiceForm(at) {
  const answer = await ask("Move to another voice", [
    choice("Voice", "voice", ["1", "2", "3", "4"], at.note.voice === 1 ? 1 : 0),
    choice("Move", "all", ["this note or rest", "all on this staff in the bar"], 0),
  ]);
  if (answer) await setVoice(at, Number(answer.voice) + 1, answer.all === "1");
}

const ghostField = ({ note }) => field("In brackets", "ghost", { type: "checkbox", checked: note.ghost });

async function fretForm(at) {
  const { string, fret } = at.note.sound;
  const answer = await ask("Fret", [
    field("Fret", "fret", { type: "number", min: 0, max: 30, value: fret }),
    field("String, from the highest", "string", {
      type: "number",
      min: 1,
      max: at.bar.staves[at.staff].strings,
      value: string ?? 1,
      required: true,
    }),
    ghostField(at),
  ]);
  if (!answer) return;
  const sound = answer.fret
    ? { sound: "fret", string: Number(answer.string), fret: Number(answer.fret) }
    : { sound: "pitched" };
  await correctNote(at, "head", { ...sound, shape: at.note.shape, ghost: Boolean(answer.ghost) });
}

export async function headForm(at) {
  if (at.bar.staves[at.staff].strings) return fretForm(at);
  const { sound, shape } = at.note;
  const drums = { ...DRUMS, ...(sound.kind === "drum" && { [sound.name || "Snare"]: sound.key }) };
  const names = ["Its pitch", "A slash", ...Object.keys(drums)];
  const now = { pitched: 0, slash: 1, drum: 2 + Object.values(drums).indexOf(sound.key) }[sound.kind];
  const shapes = [...new Set([...SHAPES, shape])];
  const answer = await ask("Notehead", [
    choice("It means", "sound", names, now),
    choice("Shape", "shape", shapes, shapes.indexOf(shape)),
    ghostField(at),
  ]);
  if (!answer) return;
  const name = names[answer.sound];
  const meaning =
    name in drums
      ? { sound: "drum", drum: drums[name], drum_name: name }
      : { sound: ["pitched", "slash"][answer.sound] };
  await correctNote(at, "head", { ...meaning, shape: shapes[answer.shape], ghost: Boolean(answer.ghost) });
}

export async function tremoloForm(at) {
  const { tremolo } = at.note;
  const next = nextNote(at);
  const answer = await ask("Tremolo", [
    choice("Strokes", "strokes", ["none", "1", "2", "3", "4"], tremolo?.strokes ?? 2),
    next && field("It alternates with the next note", "pair", { type: "checkbox", checked: tremolo?.role === "start" }),
  ]);
  if (answer) await correctNote(at, "tremolo", { strokes: Number(answer.strokes), to: answer.pair ? next.event_id : null });
}
