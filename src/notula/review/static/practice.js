// The controls for practising: tempo, each voice's volume, a loop, a count-in and a metronome.

import { byId, html, notify } from "./dom.js";
import { levels, loadPlayback, playback, voiceKey, voiceOf } from "./playback.js";
import { remember, settings } from "./remembered.js";
import { current, focusMusic, on, store } from "./store.js";
import { setLevels } from "./synth.js";

const [SLOWEST, FASTEST] = [20, 400]; // beats a minute, as for a recording
const FETCHED_UNASKED = 40; // systems; a longer score is worked out only when it is to be played

function changeVoice(track, changes) {
  remember({ voices: { ...settings.voices, [voiceKey(track)]: { ...voiceOf(track), ...changes } } });
  setLevels(levels());
}

function voiceRow(name, track) {
  const { volume, muted, solo } = voiceOf(track);
  const heard = html("input", { type: "checkbox", checked: !muted });
  heard.onchange = () => changeVoice(track, { muted: !heard.checked });
  const slider = html("input", {
    type: "range",
    max: 1.5,
    step: 0.05,
    value: volume,
    "aria-label": `Volume of ${name}`,
  });
  slider.oninput = () => changeVoice(track, { volume: slider.valueAsNumber });
  const alone = html(
    "button",
    { "aria-pressed": `${solo}`, "aria-label": `Solo ${name}`, "data-repeats": true },
    "Solo",
  );
  alone.onclick = () => {
    changeVoice(track, { solo: !voiceOf(track).solo });
    alone.setAttribute("aria-pressed", voiceOf(track).solo);
  };
  return html("div", { class: "voice" }, html("label", {}, heard, html("span", {}, name)), slider, alone);
}

function showVoices() {
  const list = byId("parts");
  if (list.dataset.shown !== (list.dataset.shown = JSON.stringify(playback.tracks)))
    list.replaceChildren(...playback.tracks.map(voiceRow));
  setLevels(levels());
  byId("tempo").placeholder = Math.round(playback.bars[0]?.tempo ?? 0) || "";
  showLoop();
}

const numberOf = (written) => playback.bars.find((bar) => bar.written === written)?.number ?? "";

function showLoop() {
  byId("looping").checked = settings.looping;
  byId("loop-first").value = numberOf(settings.loop?.first);
  byId("loop-last").value = numberOf(settings.loop?.last);
  nameMenu();
}

// A loop decides what Play does, so it shows while the menu is closed.
function nameMenu() {
  const [first, last] = [numberOf(settings.loop?.first), numberOf(settings.loop?.last)];
  byId("practice").firstElementChild.textContent = settings.looping ? `Loop ${first}–${last}` : "Practise";
}

function setLoop(first, last) {
  remember({ loop: { first: Math.min(first, last), last: Math.max(first, last) }, looping: true });
  showLoop();
}

// A rest of several bars is several of these.
function selectedBars() {
  const { system, bar } = current();
  return playback.bars.filter((own) => own.system === system && own.bar === bar?.bar).map((own) => own.written);
}

// Each piece counts its bars afresh, so a number means the bar in the piece that the user is in.
function typedLoop() {
  const near = selectedBars()[0] ?? settings.loop?.first ?? 0;
  const written = [...new Map(playback.bars.map((bar) => [bar.written, bar])).values()];
  const start = written.findLast((bar, i) => bar.written <= near && !(bar.number >= written[i - 1]?.number))?.written;
  const find = (number) => {
    const named = written.filter((bar) => bar.number === number).map((bar) => bar.written);
    return named.find((place) => place >= start) ?? named[0];
  };
  const numbers = ["loop-first", "loop-last"].map((id) => byId(id).valueAsNumber);
  if (numbers.some(Number.isNaN)) return;
  const missing = numbers.find((number) => find(number) === undefined);
  if (missing !== undefined) return (notify(`There is no bar ${missing}.`), showLoop());
  remember({ loop: { first: Math.min(...numbers.map(find)), last: Math.max(...numbers.map(find)) }, looping: true });
  byId("looping").checked = true;
  nameMenu();
}

// `end` is "first" or "last".
export async function loopAtSelection(end) {
  await loadPlayback();
  const own = selectedBars();
  if (!own.length) return notify("That bar is never played.");
  const [first, last] = [Math.min(...own), Math.max(...own)];
  const loop = settings.looping && settings.loop;
  if (end === "first") setLoop(first, loop && loop.last >= first ? loop.last : last);
  else setLoop(loop && loop.first <= last ? loop.first : first, last);
}

function switchLoop({ target }) {
  if (!target.checked || settings.loop) return (remember({ looping: target.checked }), showLoop());
  const own = selectedBars().length ? selectedBars() : playback.bars.map((bar) => bar.written);
  if (own.length) setLoop(own[0], own.at(-1));
}

function buildTempo() {
  const field = byId("tempo");
  field.value = settings.tempo ?? "";
  field.addEventListener("focus", () => {
    field.value ||= field.placeholder; // so that its arrows start from there
    field.select();
  });
  field.addEventListener("input", () => {
    remember({ tempo: field.value ? Math.min(FASTEST, Math.max(SLOWEST, field.valueAsNumber)) : null });
  });
  field.addEventListener("blur", () => (field.value = settings.tempo ?? ""));
}

export function buildPractice() {
  buildTempo();
  for (const name of ["countIn", "metronome"]) {
    byId(name).checked = settings[name];
    byId(name).onchange = ({ target }) => remember({ [name]: target.checked });
  }
  byId("looping").onchange = switchLoop;
  byId("loop-first").onchange = byId("loop-last").onchange = typedLoop;
  byId("practice").addEventListener("toggle", ({ target }) => target.open && loadPlayback());
  // After a click, Space is to play, and not to undo the click.
  byId("practice").lastElementChild.addEventListener("click", ({ detail, target }) => {
    if (detail && !target.matches("input[type=number]")) setTimeout(focusMusic);
  });
  on("playback", showVoices);
  on("survey", () => {
    const { systems, state } = store.layout;
    const wanted = systems.length <= FETCHED_UNASKED || settings.looping;
    if (!playback.bars.length && systems.length && state !== "reading" && wanted) loadPlayback().catch(() => {});
  });
}
