// Moving the selection: from note to note, and to the bars that need checking.

import { namedBy } from "./corrections.js";
import { ask, choice, field } from "./dialog.js";
import { byId, notify } from "./dom.js";
import { settings } from "./remembered.js";
import { allWarnings, current, focusMusic, load, select, store, surveyed } from "./store.js";

const onStaff = (bar, staff) => bar.notes.filter((note) => note.staff === staff);

// One stop for each chord or rest, at its highest head; an empty staff is one stop too.
function stops(bar, staff) {
  const notes = [...new Map(onStaff(bar, staff).map((note) => [note.event, note])).values()];
  return notes.length ? notes : [null];
}

export async function goTo(system, place) {
  const bar = (await load(system)).bars.find((own) => own.bar === place);
  if (!bar) return;
  const first = bar.doubts.length && bar.suggestions[0]?.correction;
  const suspect = first ? namedBy(bar, first) : null;
  const staff = bar.doubtful_staves[0] ?? 0;
  select(system, bar, suspect ?? stops(bar, staff)[0], staff);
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
  else if (!allWarnings().length) notify("No bar is left to check.");
  else {
    byId("warnings").open = true;
    notify("No bar is doubtful, but see the warnings above the music.");
  }
}

async function toSystem(system) {
  await goTo(system, (await load(system)).bars[0]?.bar);
}

// A multi-bar rest stands for several numbers.
function barsNumbered(wanted) {
  const { numbers } = store.survey;
  return numbers.filter(([number], i) => number === wanted || (number < wanted && numbers[i + 1]?.[0] > wanted));
}

// To a page, or to the line or the bar of that number on it.
export async function toPlace({ page, bar, line = 1 }) {
  const { systems } = store.layout;
  const first = systems.findIndex((own) => own.page === page);
  if (first < 0) return notify(`There is no music on page ${page}.`);
  if (bar != null) await surveyed();
  const found = barsNumbered(bar).find(([, system]) => systems[system].page === page);
  await (found
    ? goTo(found[1], found[2])
    : toSystem(systems[first + line - 1]?.page === page ? first + line - 1 : first));
  focusMusic();
}

// Each piece counts its bars afresh.
export async function toNumber() {
  const { pieces } = store.survey;
  const here = pieces.findLastIndex(([, system]) => system <= (store.selection?.system ?? settings.place?.system ?? 0));
  const names = pieces.map(([heading], i) => `${i + 1}. ${heading}`);
  const answer = await ask(
    "Go to",
    [
      field("Bar", "number", { type: "number", min: 0 }),
      pieces.length > 1 && choice("In the piece", "piece", names, here),
      store.layout.pages > 1 && field("Or page", "page", { type: "number", min: 1 }),
    ],
    "Go",
  );
  if (!answer) return;
  if (answer.page) return toPlace({ page: Number(answer.page), bar: answer.number ? Number(answer.number) : null });
  const start = pieces[answer.piece]?.[1] ?? 0;
  if (!answer.number) return answer.piece && toSystem(start);
  await surveyed();
  const stop = pieces[Number(answer.piece) + 1]?.[1] ?? Infinity;
  const target = barsNumbered(Number(answer.number)).find(([, system]) => start <= system && system < stop);
  if (target) await goTo(target[1], target[2]);
  else notify(`There is no bar ${answer.number}${answer.piece ? " in that piece" : ""}.`);
}
