// Plain, soft sounds: a tone for notes, bursts of noise for drums, and the metronome's click.

const LOUDNESS = 0.4; // of a note at full velocity
// General MIDI's drums: their keys, the middle of their sound in hertz, and the seconds in which it fades.
const DRUMS = [
  { keys: [35, 36], pitch: 70, fade: 0.07 }, // bass drums
  { keys: [41, 43, 45], pitch: 140, fade: 0.09 }, // low toms
  { keys: [47, 48, 50], pitch: 240, fade: 0.08 }, // high toms
  { keys: [42, 44], pitch: 9000, fade: 0.02 }, // closed hi-hats
  { keys: [46, 49, 51, 52, 53, 55, 57, 59], pitch: 7000, fade: 0.2 }, // cymbals
];
const SNARE = { pitch: 1800, fade: 0.05 };
const FADES_TO_SILENCE = 8;

const channels = new Map();
const sources = new Set();
let levels = [];
let context, output, noise;

export function clock() {
  if (!context) {
    context = new AudioContext();
    output = new DynamicsCompressorNode(context);
    output.connect(context.destination);
    noise = new AudioBuffer({ length: 2 * context.sampleRate, sampleRate: context.sampleRate });
    noise.copyToChannel(
      noise.getChannelData(0).map(() => 2 * Math.random() - 1),
      0,
    );
  }
  return context;
}

function channel(track) {
  if (!channels.has(track)) {
    channels.set(track, new GainNode(context, { gain: levels[track] ?? 1 }));
    channels.get(track).connect(output);
  }
  return channels.get(track);
}

// One for each track.
export function setLevels(wanted) {
  levels = wanted;
  for (const [track, { gain }] of channels) gain.setTargetAtTime(levels[track] ?? 1, context.currentTime, 0.01);
}

function run(source, start, stop) {
  source.start(start);
  source.stop(stop);
  source.onended = () => sources.delete(source);
  sources.add(source);
}

function tone(key, loudness, start, seconds, target) {
  const oscillator = new OscillatorNode(context, { type: "triangle", frequency: 440 * 2 ** ((key - 69) / 12) });
  const envelope = new GainNode(context, { gain: 0 });
  const release = start + Math.max(0.05, seconds - 0.03); // a little early, so that a repeated note is heard
  envelope.gain.setTargetAtTime(loudness, start, 0.004);
  envelope.gain.setTargetAtTime(0.4 * loudness, start + 0.03, 0.35);
  envelope.gain.setTargetAtTime(0, release, 0.025);
  oscillator.connect(envelope).connect(target);
  run(oscillator, start, release + 0.25);
}

function burst({ pitch, fade }, loudness, start, target, sharpness = 1) {
  const source = new AudioBufferSourceNode(context, { buffer: noise });
  const band = new BiquadFilterNode(context, { type: "bandpass", frequency: pitch, Q: sharpness });
  const envelope = new GainNode(context, { gain: 0 });
  // A narrow band lets little of the noise through.
  envelope.gain.setValueAtTime(loudness * Math.sqrt((sharpness * context.sampleRate) / (2 * pitch)), start);
  envelope.gain.setTargetAtTime(0, start, fade);
  source.connect(band).connect(envelope).connect(target);
  run(source, start, start + FADES_TO_SILENCE * fade);
}

export function sound({ track, key, velocity, drum }, start, seconds) {
  const loudness = LOUDNESS * (velocity / 127) ** 2; // General MIDI's curve
  if (drum) burst(DRUMS.find(({ keys }) => keys.includes(key)) ?? SNARE, loudness, start, channel(track));
  else tone(key, loudness, start, seconds, channel(track));
}

export const click = (time, isFirst) =>
  burst({ pitch: isFirst ? 2400 : 1600, fade: 0.015 }, LOUDNESS, time, output, 20);

export function silence() {
  for (const source of sources) source.stop();
}
