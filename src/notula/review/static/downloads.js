// The Download menu.

import { query, request, sentence } from "./api.js";
import { confirm } from "./dialog.js";
import { byId, counted, html, notify } from "./dom.js";
import { unsaved } from "./outbox.js";
import { inTurn } from "./queue.js";
import { settings } from "./remembered.js";
import { sendWaiting } from "./saving.js";
import { arrangement } from "./sheets.js";
import { focusMusic, store, tell } from "./store.js";

const FORMATS = [
  ["musicxml", "MusicXML", "For MuseScore, Dorico, Sibelius or Finale"],
  ["pdf", "PDF", "Engraved afresh, for printing"],
  ["mp3", "MP3", "A recording, at the tempo that you set"],
  ["mp3", "Practice tracks", "For each voice, with the others soft", { practice: true }],
  ["wav", "WAV", "The recording, uncompressed"],
  ["mid", "MIDI", "For sequencers and players"],
  ["mei", "MEI", "For scholarly editions"],
  ["json", "Graph", "Every symbol with its place, as JSON"],
  ["notula", "Saved reading", "To go on correcting on another computer"],
];
const PLAYED = ["mp3", "wav", "mid"];

// Resolves to whether every correction is on the server, or the user will do without those that are not.
export async function savedOrMeant(result, action) {
  await inTurn(sendWaiting);
  const question = `The ${result} will lack ${counted(unsaved().length, "correction")} that could not be saved.`;
  return !unsaved().length || Boolean(await confirm(question, action));
}

// A download is what is on the screen, so it is transposed only while the transposed music is shown.
function optionsFor(format) {
  if (format === "notula") return {};
  const shown = store.arranging ? arrangement() : { paper: arrangement().paper };
  return { ...shown, tempo: PLAYED.includes(format) && settings.tempo };
}

function nameOf(response) {
  const [, escaped, plain] = /filename(?:\*=utf-8''(.*)|="(.*)")/i.exec(response.headers.get("Content-Disposition"));
  return escaped ? decodeURIComponent(escaped) : plain;
}

export async function download(format, extra = {}) {
  byId("downloads").parentElement.open = false;
  focusMusic();
  if (!(await savedOrMeant("download", "Download anyway"))) return;
  tell("downloading", true);
  const path = `/${store.id}/download?${query({ format, ...optionsFor(format), ...extra })}`;
  const response = await request("GET", path).finally(() => tell("downloading", false));
  const link = URL.createObjectURL(await response.blob());
  html("a", { href: link, download: nameOf(response) }).click();
  setTimeout(() => URL.revokeObjectURL(link), 60000);
  const arising = JSON.parse(response.headers.get("Notula-Warnings")).filter(({ kind }) => kind === "arranging");
  if (arising.length) notify(arising.map(({ message }) => sentence(message)).join(" "));
}

export function buildDownloads() {
  const item = ([format, name, use, extra]) =>
    html("button", { class: "quiet", onclick: () => download(format, extra) }, name, html("small", {}, use));
  byId("downloads").append(...FORMATS.map(item));
}
