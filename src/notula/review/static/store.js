// What the page knows of its score.

import { call } from "./api.js";
import { byId } from "./dom.js";

export const store = {
  id: null,
  layout: null,
  survey: { complete: false, parts: [], numbers: [], pieces: [], doubts: [], warnings: [] },
  views: new Map(), // by system; they may be out of date until `load` is called
  selection: null, // system, bar, staff, and on a note or rest its event and head
  trouble: null, // why the server cannot be asked about the score just now
  savedAt: Date.now(), // when the user made the newest correction that was saved, or opened the score
  shared: false, // whether another window has changed the score since this one opened it
  arranging: false, // whether the music is shown transposed and ready to print, in place of the scan
};

export const focusMusic = () => byId(store.arranging ? "pages" : "systems").focus({ preventScroll: true });

// Those of the pages, and those of the whole as it was last worked out.
export function allWarnings() {
  const all = [...store.layout.warnings.filter(({ kind }) => kind !== "unsure_frame"), ...store.survey.warnings];
  return all.filter(({ message }) => !store.layout.dismissed.includes(message));
}

const bus = new EventTarget();
export const on = (types, listener) =>
  types.split(" ").forEach((type) => bus.addEventListener(type, (event) => listener(event.detail)));
export const tell = (type, detail) => bus.dispatchEvent(new CustomEvent(type, { detail }));

const loads = new Map();
const version = () => `${store.layout.revision} ${store.layout.systems.length}`;

function keep(view) {
  const before = current();
  store.views.set(view.system, view);
  if (before.system === view.system) store.selection = selectionOf(findAgain(before));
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

export function reload(system) {
  loads.delete(system);
  return load(system);
}

export function reportTrouble(error) {
  store.trouble = error.message;
  tell("trouble");
}

// For what the page fetches unasked. If the server is away, it is fetched again on its return.
export function awaitServer(error) {
  if (error.status) throw error;
  reportTrouble(error);
}

let surveying = null;

async function surveyMore() {
  const asked = version();
  const survey = await call("GET", `/${store.id}/survey`);
  const isReframed = survey.reframings > store.survey.reframings;
  if (asked === version()) store.survey = survey.complete ? survey : { ...survey, warnings: store.survey.warnings };
  if (isReframed) {
    loads.clear();
    tell("layout");
  }
  tell("survey");
}

// Resolves once the list of doubtful bars is up to date, and either whole or long enough.
export async function surveyed(enough = () => false) {
  while (store.survey.stale || !(store.survey.complete || enough(store.survey))) {
    await (surveying ??= surveyMore().finally(() => (surveying = null)));
  }
}

// From the first system that now has other staves, the numbers of all have changed.
function forgetReshaped(systems) {
  const before = store.layout?.systems ?? systems;
  if (before === systems) return;
  const first = before.findIndex((own, i) => JSON.stringify(own) !== JSON.stringify(systems[i]));
  if (first < 0) return;
  for (const system of [...store.views.keys()]) if (system >= first) store.views.delete(system);
  if (store.selection?.system >= first) store.selection = null;
  tell("reshaped", first);
}

export function adopt(layout, view) {
  const before = store.layout && version();
  const interrupted = store.trouble;
  const systems = layout.systems ?? store.layout.systems;
  forgetReshaped(systems);
  store.layout = { ...store.layout, ...layout, systems };
  store.trouble = null;
  if (before !== version() || interrupted) {
    loads.clear();
    store.survey.stale = true;
    // Held back a moment, so that the server is free for a quick run of corrections.
    const now = version();
    setTimeout(() => now === version() && surveyed().catch(awaitServer), view ? 250 : 0);
  }
  if (view) loads.set(view.system, Promise.resolve(keep(view)));
  tell("layout");
}

export async function refresh() {
  const layout = await call("GET", `/${store.id}`);
  if (store.layout && layout.revision !== store.layout.revision) store.shared = true;
  adopt(layout);
}

// The selection, as the page shows it now. `revision` is that of its view.
export function current() {
  const selection = store.selection;
  const view = selection && store.views.get(selection.system);
  const bar = view?.bars.find((own) => own.bar === selection.bar);
  if (!bar) return {};
  const note = bar.notes.find((own) => own.event === selection.event && own.head === selection.head);
  return { system: selection.system, revision: view.revision, bar, note, staff: note?.staff ?? selection.staff };
}

// The same note or bar in the newest view. Its place in the system may have changed, but not its id.
export function findAgain({ system, bar, note, staff }) {
  const { bars } = store.views.get(system);
  const same = (own) => own.event_id === note?.event_id && own.head_id === note.head_id;
  const found = bars.find((own) => own.notes.some(same));
  if (!found) return { system, bar: bars.findLast((own) => own.area[0] <= bar.area[0]), staff };
  return { system, bar: found, note: found.notes.find(same), staff };
}

const selectionOf = ({ system, bar, note, staff }) =>
  bar && { system, bar: bar.bar, event: note?.event, head: note?.head, staff: note?.staff ?? staff };

export function select(system, bar, note, staff = 0) {
  store.selection = selectionOf({ system, bar, note, staff });
  tell("selection");
}

// Select what the server says that a change concerned or, if that note is gone, the one nearest to the last selection.
export function selectChanged({ view, focus: [system, place, event, head] }, before, deleted) {
  const bar = view.bars.find((own) => own.bar === place) ?? view.bars[0];
  let note = bar?.notes.find((own) => own.event === event && own.head === head);
  if ((!note || deleted) && before.note && before.system === system && before.bar.area[0] === bar?.area[0]) {
    const distance = (own) => Math.hypot(own.x - before.note.x, own.y - before.note.y);
    note = bar.notes.filter((own) => own.staff === before.staff).sort((a, b) => distance(a) - distance(b))[0];
  }
  select(system, bar, note, Math.min(before.staff ?? 0, (bar?.staves.length ?? 1) - 1));
}
