// Undo and redo. All windows share one history, so undoing another's work needs a yes.

import { call } from "./api.js";
import { describeCorrections } from "./describe.js";
import { confirm } from "./dialog.js";
import { notify } from "./dom.js";
import { outbox, release } from "./outbox.js";
import { sendWaiting } from "./saving.js";
import { adopt, current, refresh, selectChanged, store } from "./store.js";
import { isOwn } from "./tags.js";

const tellBehind = () => notify("The score was changed in another window, so nothing was done. It is up to date now.");

// Resolves to false if the score had changed; the page has then caught up.
async function step(way) {
  const before = current();
  try {
    const answer = await call("POST", `/${store.id}/${way}?revision=${store.layout.revision}`);
    const { view, focus, corrections, ...standing } = answer;
    adopt(standing, view);
    selectChanged(answer, before, false);
    notify(`${way === "undo" ? "Undone" : "Redone"}. ${describeCorrections(current(), corrections)}.`);
    return true;
  } catch (error) {
    if (error.status !== 409) throw error;
    await refresh();
    return false;
  }
}

function lastIsAnothers() {
  const { can_undo: any, undo_tag: tag } = store.layout;
  return any && (tag ? !isOwn(tag) : store.shared);
}

async function undoAnothers() {
  const question = "The last correction was made in another window. Undo it?";
  if (!(await confirm(question, "Undo it"))) return;
  if (!(await step("undo"))) tellBehind();
}

export async function undo() {
  await sendWaiting();
  // The last thing that the user did may never have reached the score. Undo must not take something else for it.
  const last = outbox.at(-1);
  if (last?.state === "waiting") throw new Error(last.reason);
  if (last && last.time > store.savedAt) {
    release(last);
    return notify(`Discarded: ${last.label}`);
  }
  if (lastIsAnothers()) return undoAnothers();
  if (await step("undo")) return;
  if (lastIsAnothers()) await undoAnothers();
  else tellBehind();
}

export async function redo() {
  if (!(await step("redo"))) tellBehind();
}
