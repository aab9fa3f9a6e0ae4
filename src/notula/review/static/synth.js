// A plain, soft tone for each part.

const LOUDNESS = 0.16;
const channels = new Map();
const muted = new Set();
const tones = new Set();
const tied = new Map();
let context, output;

export function clock() {
  if (!context) {
    context = new AudioContext();
    output = new DynamicsCompressorNode(context);
    output.connect(context.destination);
  }
  return context;
}

function channel(part) {
  if (!channels.has(part)) {
    channels.set(part, new GainNode(context, { gain: muted.has(part) ? 0 : 1 }));
    channels.get(part).connect(output);
  }
  return channels.get(part);
}

export function setMuted(part, silent) {
  muted[silent ? "add" : "delete"](part);
  channels.get(part)?.gain.setTargetAtTime(silent ? 0 : 1, context.currentTime, 0.01);
}

function strike(part, midi, start) {
  const oscillator = new OscillatorNode(context, { type: "triangle", frequency: 440 * 2 ** ((midi - 69) / 12) });
  const envelope = new GainNode(context, { gain: 0 });
  envelope.gain.setTargetAtTime(LOUDNESS, start, 0.004);
  envelope.gain.setTargetAtTime(0.4 * LOUDNESS, start + 0.03, 0.35);
  oscillator.connect(envelope).connect(channel(part));
  oscillator.start(start);
  oscillator.onended = () => tones.delete(tone);
  const tone = { oscillator, envelope };
  tones.add(tone);
  return tone;
}

// A note that is tied from the last one only puts off that one's end.
export function sound(note, start, seconds) {
  const key = `${note.part} ${note.midi}`;
  const before = note.held && tones.has(tied.get(key)) && tied.get(key);
  if (before) before.envelope.gain.cancelScheduledValues(before.release);
  const tone = before || strike(note.part, note.midi, start);
  tone.release = start + Math.max(0.05, seconds - (note.tied ? 0 : 0.03));
  tone.envelope.gain.setTargetAtTime(0, tone.release, 0.025);
  tone.oscillator.stop(tone.release + 0.25);
  if (note.tied) tied.set(key, tone);
}

export function silence() {
  for (const { oscillator } of tones) oscillator.stop();
  tied.clear();
}
