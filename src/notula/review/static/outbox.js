// The corrections that the server has not confirmed. They are kept in the browser, so they outlast the page.
//
// An entry's `state` is "sending", "waiting" for the server to answer again, "refused" by it, or "behind" a change
// that was made to its bar. `reason` says it in words.

import { store, tell } from "./store.js";

export const outbox = []; // oldest first

export const unsaved = () => outbox.filter((entry) => entry.state !== "sending");

const prefix = (score = store.id) => `notula-unsaved ${score} `;

// The browser may refuse storage. The entry is then still on the page.
function stored(action) {
  try {
    return action(localStorage);
  } catch {
    return null;
  }
}

export function hold(entry, changes = {}) {
  Object.assign(entry, changes);
  if (!outbox.includes(entry)) outbox.push(entry);
  stored((storage) => storage.setItem(prefix() + entry.tag, JSON.stringify({ version: 1, ...entry })));
  tell("outbox");
}

export function release(entry) {
  if (outbox.includes(entry)) outbox.splice(outbox.indexOf(entry), 1);
  stored((storage) => storage.removeItem(prefix() + entry.tag));
  tell("outbox");
}

const keysOf = (score) => stored(Object.keys)?.filter((key) => key.startsWith(prefix(score))) ?? [];

export const countUnsaved = (score) => keysOf(score).length;

// Or they would be made when the same scan is next read.
export const forgetUnsaved = (score) => keysOf(score).forEach((key) => localStorage.removeItem(key));

export function restoreOutbox() {
  const entries = stored((storage) => keysOf(store.id).map((key) => JSON.parse(storage.getItem(key)))) ?? [];
  for (const entry of entries.sort((a, b) => a.time - b.time)) {
    outbox.push(entry.state === "sending" ? { ...entry, state: "waiting", reason: "The page was closed." } : entry);
  }
  tell("outbox");
  // Another window has saved or discarded one of them.
  addEventListener("storage", ({ key, newValue }) => {
    const entry = !newValue && outbox.find((own) => key === prefix() + own.tag);
    if (entry) release(entry);
  });
}
