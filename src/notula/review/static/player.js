// Playing from the selected bar on, in the order that the server gives, with a cursor on the scan.

import { between } from "./geometry.js";
import { levels, loadPlayback, loopTurns, slowness } from "./playback.js";
import { settings } from "./remembered.js";
import { awaitServer, current, load, on, store } from "./store.js";
import { click, clock, setLevels, silence, sound } from "./synth.js";
import { systems } from "./systems.js";

const AHEAD = 0.3; // seconds before a bar begins at which its notes are set going
const SOONEST = 0.1; // seconds from now at which a sound can still be on time
const FEWEST_COUNTED = 3; // beats; fewer give no feel for the tempo

export const player = { onchange: () => {} };
let run = null; // the latest bars that were set going, while playing

async function until(time, own) {
  while (run === own && clock().currentTime < time) await new Promise((resolve) => setTimeout(resolve, 25));
  return run === own;
}

// A full bar of beats, or those before a pickup. Returns how long that takes.
function countIn(bar, time) {
  const beat = bar.beat_seconds * slowness(bar);
  const [first, offset] = bar.beats[0] ?? [bar.beats_in_all + 1, bar.seconds];
  let count = first - 1;
  while (count < FEWEST_COUNTED) count += bar.beats_in_all;
  for (let i = 0; i < count; i++) click(time + i * beat, i % bar.beats_in_all === 0);
  return count * beat - offset * slowness(bar);
}

function firstTurn(bars) {
  const { system, bar } = store.arranging ? {} : current();
  const isSelected = (own) => own.system === system && own.bar === bar?.bar;
  const loop = loopTurns(bars);
  if (loop) return loop[0];
  // A bar that no pass reaches is passed over.
  const beyond = (own) => (own.system - system || own.bar - bar?.bar) > 0;
  return [bars.findIndex(isSelected), bars.findIndex(beyond), 0].find((turn) => turn >= 0);
}

function nextTurn(bars, turn) {
  const loop = loopTurns(bars);
  if (!loop) return turn + 1;
  return loop.includes(turn) && turn !== loop.at(-1) ? turn + 1 : loop[0];
}

async function play(own) {
  const { bars } = await loadPlayback();
  if (run !== own || !bars.length) return;
  setLevels(levels());
  let turn = firstTurn(bars);
  let time = clock().currentTime + SOONEST;
  if (settings.countIn) time += countIn(bars[turn], time);
  while (bars[turn]) {
    const [bar, slow] = [bars[turn], slowness(bars[turn])];
    time = Math.max(time, clock().currentTime + SOONEST / 2);
    for (const [track, key, start, seconds, velocity, drum] of bar.tones)
      sound({ track, key, velocity, drum }, time + start * slow, seconds * slow);
    if (settings.metronome) for (const [count, start] of bar.beats) click(time + start * slow, count === 1);
    own.splice(0, own.length - 2);
    own.push({ bar, start: time, slow });
    if (!store.arranging) load(bar.system).catch(awaitServer);
    time += bar.seconds * slow;
    if (!(await until(time - AHEAD, own))) return;
    turn = nextTurn(bars, turn);
    if (bars[turn] && !settings.looping) time += bar.pause;
  }
  await until(time + AHEAD, own);
}

// Between the columns of notes, the cursor moves evenly.
function placeAt(bar, turn, seconds) {
  const times = [...turn.quarters.map((time, quarter) => [time, quarter]), [turn.seconds, bar.length]];
  const columns = bar.notes
    .filter((note) => !note.grace && (note.pitch || note.duration < bar.length))
    .map((note) => [note.onset, note.x])
    .sort((a, b) => a[0] - b[0]);
  if (!columns.length) return (bar.area[0] + bar.area[2]) / 2;
  return between([...columns, [bar.length, bar.area[2]]], between(times, seconds));
}

function moveCursor(own, shown) {
  const now = clock().currentTime;
  const { bar: turn, start, slow } = (run === own && own.findLast((entry) => entry.start <= now)) || {};
  const system = turn?.system;
  if (system !== shown) {
    systems[shown]?.cursor(null);
    systems[system]?.element.scrollIntoView({ block: "start", behavior: "smooth" });
  }
  const bar = store.views.get(system)?.bars.find((other) => other.bar === turn.bar);
  if (bar) systems[system].cursor(bar, placeAt(bar, turn, (now - start) / slow));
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
  clock().resume();
  player.onchange(true);
  moveCursor(own);
  play(own).finally(() => run === own && stop());
}

on("arranging", () => run && stop());
