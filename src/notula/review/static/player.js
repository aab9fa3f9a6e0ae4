// Playing from the selected bar on, with a cursor on the scan.

import { byId } from "./dom.js";
import { current, load, store } from "./store.js";
import { clock, silence, sound } from "./synth.js";
import { systems } from "./systems.js";

const AHEAD = 0.3; // seconds before a bar begins at which its notes are set going
const GRACE = 0.07;

export const player = { onchange: () => {} };
let run = null; // the bars set going so far, while playing

const tempo = () => Math.min(300, Math.max(20, byId("tempo").valueAsNumber || 100));

async function until(time, own) {
  while (run === own && clock().currentTime < time) await new Promise((resolve) => setTimeout(resolve, 25));
  return run === own;
}

async function play(own, system, place) {
  let time = 0;
  for (; system < store.layout.systems.length; system++, place = 0) {
    const view = await load(system);
    if (system + 1 < store.layout.systems.length) load(system + 1);
    for (const bar of view.bars.filter((other) => other.bar >= place)) {
      if (!(await until(time - AHEAD, own))) return;
      const beat = 60 / tempo();
      time = Math.max(time, clock().currentTime + 0.1);
      for (const note of bar.sounds)
        sound(note, time + note.onset * beat - (note.duration ? 0 : GRACE), note.duration * beat);
      own.push({ system, bar, start: time, beat });
      time += bar.length * beat;
    }
  }
  await until(time, own);
}

// Between the columns of notes, the cursor moves evenly.
function placeAt(bar, beats) {
  const points = bar.notes
    .filter((note) => !note.grace && (note.pitch || note.duration < bar.length))
    .map((note) => [note.onset, note.x]);
  points.sort((a, b) => a[0] - b[0]).push([bar.length, bar.area[2]]);
  const [from, left] = points.findLast(([onset]) => onset <= beats) ?? [0, bar.area[0]];
  const [to, right] = points.find(([onset]) => onset > beats) ?? [Infinity, left];
  return left + ((right - left) * (beats - from)) / (to - from);
}

function moveCursor(own, shown) {
  const now = clock().currentTime;
  const { system, bar, start, beat } = (run === own && own.findLast((entry) => entry.start <= now)) || {};
  if (system !== shown) {
    systems[shown]?.cursor(null);
    systems[system]?.element.scrollIntoView({ block: "start", behavior: "smooth" });
  }
  if (bar) systems[system].cursor(bar, placeAt(bar, (now - start) / beat));
  if (run === own) requestAnimationFrame(() => moveCursor(own, system));
}

function stop() {
  run = null;
  silence();
  player.onchange(false);
}

export function togglePlay() {
  if (run) return stop();
  const own = (run = []);
  const { system, bar } = current();
  clock().resume();
  player.onchange(true);
  moveCursor(own);
  play(own, system ?? 0, bar?.bar ?? 0).finally(() => run === own && stop());
}
