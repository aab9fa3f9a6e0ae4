// The bars and notes that come after the selected one, also on later lines.

import { load, store } from "./store.js";

// A staff is known by its part and its place there, since a line may leave out those that rest.
function sameStaff(bar, from, staff) {
  const ofPart = (own) => own.staves.filter(({ part }) => part === from.staves[staff].part);
  return bar.staves.indexOf(ofPart(bar)[ofPart(from).indexOf(from.staves[staff])]);
}

// From the selected bar on. Each has `place`, by which a correction names it, and `staff`, which is -1 if it is missing.
export async function* barsFrom(at, lines = Infinity) {
  const last = Math.min(store.layout.systems.length - 1, at.system + lines - 1);
  for (let system = at.system; system <= last; system++) {
    const { bars, page } = system === at.system ? store.views.get(system) : await load(system);
    for (const bar of bars.filter((own) => system > at.system || own.bar >= at.bar.bar))
      yield { system, bar, place: { page, bar: bar.id }, staff: sameStaff(bar, at.bar, at.staff) };
  }
}

// One for each chord or rest on the selected note's staff, from that note on.
export async function* notesFrom(at, lines) {
  for await (const own of barsFrom(at, lines)) {
    const onStaff = own.bar.notes.filter((note) => note.staff === own.staff);
    for (const note of new Map(onStaff.map((other) => [other.event, other])).values())
      if (own.bar.id !== at.bar.id || own.system !== at.system || note.event >= at.note.event) yield { ...own, note };
  }
}

// Up to `most`. Without the server, those of the lines at hand will do.
export async function gather(items, most = Infinity) {
  const found = [];
  try {
    for await (const item of items) if (found.push(item) >= most) break;
  } catch (error) {
    if (error.status) throw error;
  }
  return found;
}
