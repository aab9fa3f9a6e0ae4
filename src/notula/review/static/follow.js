// Keeping in step with the server: pages as they are read, changes from other windows, and its stopping and return.

import { call } from "./api.js";
import { notify } from "./dom.js";
import { outbox } from "./outbox.js";
import { inTurn } from "./queue.js";
import { sendWaiting } from "./saving.js";
import { refresh, reportTrouble, store } from "./store.js";

const WHILE_READING = 600; // milliseconds between questions
const AT_REST = 2000;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function catchUp() {
  const before = store.layout.revision;
  const unanswered = outbox.some((entry) => entry.state === "waiting"); // one of them may be the change
  await refresh();
  if (store.layout.revision !== before && !unanswered) notify("The score was changed in another window.");
  await sendWaiting();
}

// The question is asked outside the queue, so that a slow answer holds up no command.
async function look() {
  const { revision } = await call("GET", `/${store.id}/standing`);
  const behind = revision !== store.layout.revision || store.layout.state === "reading";
  if (behind || store.trouble || outbox.some((entry) => entry.state === "waiting")) await inTurn(catchUp);
}

export async function follow() {
  for (;;) {
    await pause(store.layout.state === "reading" ? WHILE_READING : AT_REST);
    if (document.hidden && !outbox.length && store.layout.state !== "reading") continue;
    await look().catch(reportTrouble);
  }
}
