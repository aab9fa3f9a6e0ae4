// The score as the server would have it played, and what the user's settings make of that.

import { call, query } from "./api.js";
import { settings } from "./remembered.js";
import { store, tell } from "./store.js";

export const playback = { tracks: [], bars: [] };
let asked = null;
let answer = null;

// The transposed music is heard while it is shown.
const options = () => (store.arranging ? settings.arrangement : {});

export function loadPlayback() {
  const { transpose, to_key } = options();
  const path = `/${store.id}/playback?${query({ transpose, to_key })}`;
  const own = `${path} ${store.layout.revision} ${store.layout.systems.length}`;
  if (asked === own) return answer;
  asked = own;
  answer = call("GET", path).then((fresh) => {
    if (asked === own) tell("playback", Object.assign(playback, fresh));
    return fresh;
  });
  answer.catch(() => asked === own && (asked = null));
  return answer;
}

// A setting stays with its voice's name when parts are added or renamed around it.
export function voiceKey(track) {
  const name = playback.tracks[track];
  return `${name} ${playback.tracks.slice(0, track).filter((other) => other === name).length}`;
}

export const voiceOf = (track) => ({ volume: 1, muted: false, solo: false, ...settings.voices[voiceKey(track)] });

export function levels() {
  const voices = playback.tracks.map((_, track) => voiceOf(track));
  const anySolo = voices.some((voice) => voice.solo);
  return voices.map((voice) => ((anySolo ? voice.solo : !voice.muted) ? voice.volume : 0));
}

// By how much a bar's times are stretched.
export const slowness = (bar) => (settings.tempo ? bar.tempo / settings.tempo : 1);

// The places in the playing order that the loop goes through, with any repeat that lies wholly inside it.
export function loopTurns(bars) {
  if (!settings.looping || !settings.loop) return null;
  const { first, last } = settings.loop;
  const inside = (bar) => first <= bar.written && bar.written <= last;
  const runs = [];
  bars.forEach((bar, turn) => {
    if (!inside(bar)) return;
    if (runs.at(-1)?.at(-1) === turn - 1) runs.at(-1).push(turn);
    else runs.push([turn]);
  });
  // Of several passes, the one that has most of the chosen bars.
  const extent = (run) => new Set(run.map((turn) => bars[turn].written)).size;
  const run = runs.sort((a, b) => extent(b) - extent(a))[0];
  return run ?? null;
}
