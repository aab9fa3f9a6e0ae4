// How the user likes to see and hear this score. The browser keeps it, so each singer has settings of their own.

import { store } from "./store.js";

const VERSION = 1;
const keyOf = (score) => `notula-settings ${score}`;

export const settings = {
  tempo: null, // beats a minute; null for as written
  voices: {}, // by track: volume, muted and solo
  loop: null, // its first and last bar, counted from 0 through the score as it is written
  looping: false,
  countIn: false,
  metronome: false,
  arrangement: {}, // the options under "Transpose and print"
  zoom: 1,
  place: null, // the system at the top of the window, and the share of it that has scrolled by
};

// The browser may refuse storage. The settings then last as long as the page.
export function recall() {
  try {
    const { version, ...kept } = JSON.parse(localStorage.getItem(keyOf(store.id))) ?? {};
    if (version === VERSION) Object.assign(settings, kept);
  } catch {}
}

// Only what has changed is written, so that one window does not wipe out what another has set.
export function remember(changes) {
  Object.assign(settings, changes);
  try {
    const kept = JSON.parse(localStorage.getItem(keyOf(store.id)));
    localStorage.setItem(keyOf(store.id), JSON.stringify({ ...kept, ...changes, version: VERSION }));
  } catch {}
}

export function forgetSettings(score) {
  try {
    localStorage.removeItem(keyOf(score));
  } catch {}
}
