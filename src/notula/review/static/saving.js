// Getting corrections to the server: each once, on the note that it was meant for, or else kept in the outbox.

import { call } from "./api.js";
import { describeCorrections } from "./describe.js";
import { hold, outbox, release } from "./outbox.js";
import { adopt, refresh, reload, selectChanged, store, tell } from "./store.js";
import { newTag } from "./tags.js";

const TRIES = 5; // while another window goes on changing the score
const NO_REVISION = -1; // the server then only says whether it has met the request before
const MOVES_SELECTION = ["add", "add_head", "delete", "check"];

// While this stays the same, the bar has the same notes.
const shapeOf = (bar) => JSON.stringify([bar.id, bar.area, bar.notes.map((own) => [own.event_id, own.head_id, own.x])]);

// `at` is the selection as the user saw it. The corrections are made together or not at all.
// Resolves to whether they were saved. If unsaved ones should have moved the selection, it fails instead, which
// stops the commands behind it.
export async function correct(at, ...corrections) {
  const { system, bar } = at;
  const entry = {
    tag: newTag(),
    time: Date.now(),
    label: describeCorrections(at, corrections),
    corrections,
    system,
    page: store.views.get(system).page,
    bar: bar.id,
    left: bar.area[0],
    stamp: bar.stamp,
    shape: shapeOf(bar),
  };
  hold(entry, { state: "sending" });
  const earlier = await sendWaiting();
  if (outbox.some((own) => own.state === "waiting")) hold(entry, { state: "waiting", reason: store.trouble });
  else {
    const answer = await send(entry, earlier || store.trouble ? NO_REVISION : at.revision);
    if (answer) {
      selectChanged(answer, at, corrections[0].action === "delete");
      tell("corrected", at);
      return true;
    }
  }
  if (corrections.some(({ action }) => MOVES_SELECTION.includes(action))) throw new Error(entry.reason);
  return false;
}

// In their order, until one gets no answer. Resolves to whether there were any.
export async function sendWaiting() {
  const waiting = outbox.filter((entry) => entry.state === "waiting");
  for (const entry of waiting) {
    if (outbox.includes(entry)) await send(entry);
    if (outbox.includes(entry) && entry.state === "waiting") break;
  }
  return waiting.length > 0;
}

// Resolves to the server's answer, or to nothing if the entry stays in the outbox.
export async function send(entry, revision = NO_REVISION) {
  try {
    const answer = await deliver(entry, revision);
    if (!answer) return;
    const { view, focus, corrections, ...standing } = answer;
    store.savedAt = Math.max(store.savedAt, entry.time);
    release(entry);
    adopt(standing, view);
    if (view.revision === entry.sentAt + 1) carryOn(entry, view); // nothing else has changed the bar
    return answer;
  } catch (error) {
    const passing = !error.status || error.status > 500 || [401, 404, 429].includes(error.status);
    if (passing) store.trouble = error.message;
    hold(entry, { state: passing ? "waiting" : "refused", reason: error.message });
  }
}

async function deliver(entry, revision) {
  for (let tries = 1; ; tries++) {
    const body = entry.corrections.map((own) => ({ page: entry.page, bar: entry.bar, ...own }));
    const path = `/${store.id}/corrections?revision=${revision}&tag=${entry.tag}`;
    if (revision !== NO_REVISION) entry.sentAt = revision;
    try {
      return await call("POST", path, body.length === 1 ? body[0] : body);
    } catch (error) {
      if (error.status !== 409 || tries === TRIES) throw error;
    }
    await refresh();
    const view = await reload(entry.system);
    if (!view.bars.some((own) => own.stamp === entry.stamp)) return fallBehind(entry, view);
    revision = view.revision;
  }
}

// If the bar still has the same notes, the user may insist, which is to send it with `newStamp`.
function fallBehind(entry, view) {
  const newStamp = view.bars.find((own) => shapeOf(own) === entry.shape)?.stamp;
  const reason = entry.overtaken
    ? "Your correction before it changed this bar’s notes."
    : "This bar was changed in another window.";
  hold(entry, { state: "behind", reason, newStamp });
}

// Later corrections that were made on the same sight of the bar were meant to follow this one.
function carryOn(saved, view) {
  const bar = view.bars.find((own) => shapeOf(own) === saved.shape);
  for (const entry of outbox.filter((own) => own.stamp === saved.stamp && own.time >= saved.time)) {
    hold(entry, bar ? { stamp: bar.stamp } : { overtaken: true });
  }
}
