// Lyrics, typed as a running line: "Should auld ac-quain-tance _ be".

import { ask, field } from "./dialog.js";
import { html, notify } from "./dom.js";
import { gather, notesFrom } from "./onwards.js";
import { correct } from "./saving.js";

const HELP =
  "Type on for the next notes. A space or a hyphen goes to the next note, _ holds a syllable over one, and ~ joins two words on one.";
const LONGEST_LINE = 1000; // characters, so that all its syllables fit one request

// For each note its text, which is empty where the syllable before is held.
function syllablesOf(line) {
  const syllables = [];
  for (const [, word, hyphen] of line.matchAll(/([^\s_-]+|_)(\s*-+)?/g)) {
    const last = syllables.findLast(({ text }) => text);
    if (word !== "_") syllables.push({ text: word.replaceAll("~", " "), hyphen: Boolean(hyphen) });
    else {
      if (last) Object.assign(last, { hyphen: last.hyphen || Boolean(hyphen), held: !last.hyphen && !hyphen });
      syllables.push({ text: "", hyphen: false });
    }
  }
  return syllables.length ? syllables : [{ text: "", hyphen: false }];
}

// Rests, grace notes and notes that are tied over take no syllable.
async function* sungFrom(at) {
  let tiedOver = false;
  for await (const own of notesFrom(at)) {
    const { note } = own;
    const isSelected = own.system === at.system && note.event_id === at.note.event_id;
    if (!isSelected && (note.voice !== at.note.voice || note.grace)) continue;
    if (note.pitch && !tiedOver) yield own;
    tiedOver = note.tied;
  }
}

export async function lyricsForm(at) {
  const typed = ([verse, text, hyphen]) => [verse, text.replaceAll(" ", "~") + (hyphen ? "-" : "")];
  const sung = new Map(at.note.syllables.map(typed));
  const verses = Array.from({ length: Math.max(0, ...sung.keys()) + 1 }, (_, i) => i + 1);
  const line = { type: "text", class: "wide", maxlength: LONGEST_LINE, autocomplete: "off", autocapitalize: "off" };
  const rows = verses.map((verse) => field(`Verse ${verse}`, verse, { ...line, value: sung.get(verse) }));
  const answer = await ask("Lyrics from this note", [...rows, html("p", { class: "help" }, HELP)]);
  if (!answer) return;
  const corrections = [];
  for (const verse of verses.filter((own) => answer[own].trim() !== (sung.get(own) ?? ""))) {
    const syllables = syllablesOf(answer[verse]);
    const notes = await gather(sungFrom(at), syllables.length);
    const left = syllables.slice(notes.length).map(({ text }) => text);
    if (left.length) notify(`There are no more notes for: ${left.join(" ")}`);
    corrections.push(
      ...notes.map(({ place, note }, i) => ({
        action: "syllable",
        ...place,
        event: note.event_id,
        verse,
        ...syllables[i],
      })),
    );
  }
  // The selection stays on the note, unless the words have run on.
  if (corrections.length === 1) corrections[0].head = at.note.head_id;
  if (corrections.length) await correct(at, ...corrections);
}
