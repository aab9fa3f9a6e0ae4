// What the page knows of its score, kept in step with the server.

import { call } from "./api.js";

export const store = {
  id: null,
  layout: null,
  survey: { complete: false, parts: [], numbers: [], doubts: [] },
  views: new Map(), // by system; they may be out of date until `load` is called
  selection: null, // system, bar, staff, and on a note or rest its event and head
};

const bus = new EventTarget();
export const on = (types, listener) =>
  types.split(" ").forEach((type) => bus.addEventListener(type, (event) => listener(event.detail)));
const tell = (type, detail) => bus.dispatchEvent(new CustomEvent(type, { detail }));

const loads = new Map();
const version = () => `${store.layout.revision} ${store.layout.systems.length}`;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function keep(view) {
  store.views.set(view.system, view);
  tell("view", view.system);
  return view;
}

export function load(system) {
  if (!loads.has(system)) {
    const asked = version();
    const loading = call("GET", `/${store.id}/systems/${system}`);
    loading.catch(() => loads.delete(system));
    loads.set(
      system,
      loading.then((view) => (asked === version() ? keep(view) : load(system))),
    );
  }
  return loads.get(system);
}

let surveying = null;

async function surveyMore() {
  const asked = version();
  const survey = await call("GET", `/${store.id}/survey`);
  if (asked === version()) store.survey = survey;
  tell("survey");
}

// Resolves once the list of doubtful bars is up to date, and either whole or long enough.
export async function surveyed(enough = () => false) {
  while (store.survey.stale || !(store.survey.complete || enough(store.survey))) {
    await (surveying ??= surveyMore().finally(() => (surveying = null)));
  }
}

function adopt(layout, view) {
  const before = store.layout && version();
  store.layout = { ...store.layout, ...layout };
  if (before !== version()) {
    loads.clear();
    store.survey.stale = true;
    // Held back a moment, so that the server is free for a quick run of corrections.
    const now = version();
    setTimeout(() => now === version() && surveyed(), view ? 250 : 0);
  }
  if (view) loads.set(view.system, Promise.resolve(keep(view)));
  tell("layout");
}

let queue = Promise.resolve();

// Commands run one after another, each seeing what the last one left.
export function enqueue(task) {
  const result = queue.then(task);
  queue = result.catch(() => {});
  return result;
}

async function refresh() {
  adopt(await call("GET", `/${store.id}`));
}

export async function follow() {
  await enqueue(refresh);
  while (store.layout.state === "reading") {
    await pause(600);
    await enqueue(refresh).catch(() => pause(2000));
  }
}

export function current() {
  const selection = store.selection;
  const bar = selection && store.views.get(selection.system)?.bars.find((own) => own.bar === selection.bar);
  const note = bar?.notes.find((own) => own.event === selection.event && own.head === selection.head);
  return bar ? { system: selection.system, bar, note, staff: note?.staff ?? selection.staff } : {};
}

export function select(system, bar, note, staff = 0) {
  store.selection = bar && { system, bar: bar.bar, event: note?.event, head: note?.head, staff: note?.staff ?? staff };
  tell("selection");
}

// `path` is "corrections", "undo" or "redo".
export async function change(path, correction) {
  const before = current();
  const { view, focus, ...standing } = await call(
    "POST",
    `/${store.id}/${path}?revision=${store.layout.revision}`,
    correction,
  ).catch(async (error) => {
    if (error.status === 409) await refresh();
    throw error;
  });
  adopt(standing, view);
  const [system, place, event, head] = focus;
  const bar = view.bars.find((own) => own.bar === place) ?? view.bars[0];
  let note = bar?.notes.find((own) => own.event === event && own.head === head);
  if (
    (!note || correction?.action === "delete") &&
    before.note &&
    before.system === system &&
    before.bar.bar === place
  ) {
    const distance = (own) => Math.hypot(own.x - before.note.x, own.y - before.note.y);
    note = bar?.notes.filter((own) => own.staff === before.staff).sort((a, b) => distance(a) - distance(b))[0];
  }
  select(system, bar, note, Math.min(before.staff ?? 0, (bar?.staves.length ?? 1) - 1));
}

export function correct(correction) {
  const { system, bar } = current();
  return change("corrections", { system, bar: bar.bar, ...correction });
}
