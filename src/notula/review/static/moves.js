// Moving the selection: from note to note, and to the bars that need checking.

import { namedBy } from "./corrections.js";
import { ask, field } from "./dialog.js";
import { byId, notify } from "./dom.js";
import { current, load, select, store, surveyed } from "./store.js";

const onStaff = (bar, staff) => bar.notes.filter((note) => note.staff === staff);

// One stop for each chord or rest, at its highest head; an empty staff is one stop too.
function stops(bar, staff) {
  const notes = [...new Map(onStaff(bar, staff).map((note) => [note.event, note])).values()];
  return notes.length ? notes : [null];
}

export async function goTo(system, place) {
  const bar = (await load(system)).bars.find((own) => own.bar === place);
  if (!bar) return;
  const first = bar.suggestions[0]?.correction;
  const suspect = first && namedBy(bar, first);
  select(system, bar, suspect ?? stops(bar, 0)[0]);
}

async function nextBar(way) {
  let { system, bar } = current();
  let bars = store.views.get(system).bars;
  bar = bars[bars.indexOf(bar) + way];
  while (!bar && store.layout.systems[(system += way)]) bar = (await load(system)).bars.at(way > 0 ? 0 : -1);
  return bar && { system, bar };
}

export async function along(way, wholeBar = false) {
  const { system, bar, note, staff } = current();
  if (!bar) return store.layout.systems.length && goTo(0, (await load(0)).bars[0]?.bar);
  const own = stops(bar, staff);
  const next = !wholeBar && own[own.findIndex((stop) => stop?.event === note?.event) + way];
  if (next) return select(system, bar, next);
  const there = await nextBar(way);
  if (!there) return;
  const same = Math.min(staff, there.bar.staves.length - 1);
  select(there.system, there.bar, stops(there.bar, same).at(way > 0 || wholeBar ? 0 : -1), same);
}

// Through the heads that sound together, then on to the next staff.
export function across(way) {
  const { system, bar, note, staff } = current();
  if (!bar) return along(1);
  const x = note?.column ?? bar.area[0];
  const column = (notes) => {
    const nearest = Math.min(...notes.map((own) => Math.abs(own.column - x)));
    return notes.filter((own) => Math.abs(own.column - x) < nearest + 0.6).sort((a, b) => way * (a.y - b.y));
  };
  const here = column(onStaff(bar, staff));
  const next = note && here[here.indexOf(note) + 1];
  if (next) select(system, bar, next);
  else if (bar.staves[staff + way]) select(system, bar, column(onStaff(bar, staff + way))[0], staff + way);
}

export async function toDoubt(way) {
  const { selection } = store;
  const beyond = (doubt) => !selection || way * (doubt.system - selection.system || doubt.bar - selection.bar) > 0;
  await surveyed((survey) => way > 0 && survey.doubts.some(beyond));
  const doubts = way > 0 ? store.survey.doubts : store.survey.doubts.toReversed();
  const doubt = doubts.find(beyond) ?? doubts[0];
  if (doubt) await goTo(doubt.system, doubt.bar);
  else if (!store.layout.warnings.length) notify("No bar is left to check.");
  else {
    byId("warnings").open = true;
    notify("No bar is doubtful, but see the warnings above the music.");
  }
}

export async function toNumber() {
  const answer = await ask("Go to a bar", [field("Bar", "number", { type: "number", min: 0, required: true })], "Go");
  if (!answer) return;
  await surveyed();
  // Each movement counts afresh, and a multi-bar rest stands for several numbers.
  const { numbers } = store.survey;
  const wanted = Number(answer.number);
  const found = numbers.filter(([number], i) => number === wanted || (number < wanted && numbers[i + 1]?.[0] > wanted));
  const target = found.find(([, system]) => system >= (store.selection?.system ?? 0)) ?? found[0];
  if (target) await goTo(target[1], target[2]);
  else notify(`There is no bar ${wanted}.`);
}
