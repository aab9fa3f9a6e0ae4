// The offer to make the last correction in the other bars that were read the same.

import { call } from "./api.js";
import { counted, notify } from "./dom.js";
import { correct } from "./saving.js";
import { current, on, select, store, tell } from "./store.js";
import { isOwn } from "./tags.js";

const PAUSE = 400; // milliseconds, in which a quick run of corrections goes on undisturbed

let offer = null;
let timer;

// Only while the selection is in the bar that was corrected.
export function recurrences() {
  const { system, bar } = current();
  const holds = offer?.revision === store.layout?.revision && offer?.system === system && offer?.bar === bar?.id;
  return (holds && offer?.corrections) || [];
}

export async function mendAll(at) {
  const corrections = recurrences();
  if (!(await correct(at, ...corrections))) return;
  select(at.system, at.bar, at.note, at.staff);
  notify(`Corrected in ${counted(corrections.length, "more place")}. One undo takes them all back.`);
}

on("corrected", ({ system, bar }) => {
  clearTimeout(timer);
  const { revision } = store.layout;
  timer = setTimeout(async () => {
    const answer = await call("GET", `/${store.id}/recurrences`).catch(() => null);
    if (answer?.revision !== revision || !isOwn(store.layout.undo_tag)) return;
    offer = { ...answer, system, bar: bar.id };
    tell("recurrences");
  }, PAUSE);
});
