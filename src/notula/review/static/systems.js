// The column of systems. Only those near the window hold pictures and engravings, so length costs nothing.

import { byId } from "./dom.js";
import { remember, settings } from "./remembered.js";
import { System } from "./system.js";
import { awaitServer, current, load, on, store } from "./store.js";

// In pixels for a staff space. Music that would have to be smaller than the first to fit is shown at the second.
const [TOO_SMALL, LEGIBLE] = [4.6, 6.5];
const SMALLEST_TO_FIT_THE_HEIGHT = 7;
const [LEAST_ZOOM, MOST_ZOOM] = [0.35, 4];

const column = byId("systems");
export const systems = [];
const near = new Set();

const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      const system = systems[target.dataset.system];
      if (system?.element !== target) continue; // it has been reshaped since
      if (isIntersecting) near.add(system);
      else if (near.delete(system)) system.empty();
    }
    refreshSoon();
  },
  { root: column, rootMargin: "60% 0px" },
);

let timer;

// The wait passes over systems that only fly by, and over all but the last of a run of corrections.
function refreshSoon() {
  clearTimeout(timer);
  timer = setTimeout(async () => {
    const run = timer;
    for (const system of near) {
      if (run !== timer) return;
      system.showScan();
      await load(system.index).catch(awaitServer);
      if (near.has(system)) system.draw();
    }
  }, 60);
}

// One scale for all, at which a usual system and its engraving fit the window together.
function fit() {
  if (!systems.length || !column.clientWidth) return;
  const middle = (values) => values.sort((a, b) => a - b)[values.length >> 1];
  const [width, height] = ["width", "height"].map((side) => middle(systems.map((system) => system[side])));
  const room = column.clientWidth - 2 * parseFloat(getComputedStyle(column).paddingLeft) - 4;
  const beside = height / width > 0.55 && room > 1000;
  const across = room / (beside ? 2 : 1) / width;
  const down = (column.clientHeight - 70) / (beside ? 1 : 2) / height;
  const fitting = Math.min(across, Math.max(SMALLEST_TO_FIT_THE_HEIGHT, down));
  const space = settings.zoom * (fitting < TOO_SMALL ? LEGIBLE : fitting);
  column.classList.toggle("beside", beside);
  for (const system of systems) {
    // Lines that are nearly as long as the usual one are made exactly as long.
    system.scale(system.width > 0.85 * width ? (space * width) / system.width : space, column.clientHeight, beside);
  }
}

const topOf = (system) => system.element.getBoundingClientRect().top - column.getBoundingClientRect().top;

// The system at this height of the column, or the last above it.
function systemAt(y) {
  let [low, high] = [0, systems.length - 1];
  while (low < high) {
    const probe = Math.ceil((low + high) / 2);
    if (topOf(systems[probe]) <= y) low = probe;
    else high = probe - 1;
  }
  return systems[low];
}

let saving;

function notePlace() {
  if (!systems.length || !column.clientHeight) return;
  const system = systemAt(0);
  settings.place = { system: system.index, share: -topOf(system) / system.element.offsetHeight };
  clearTimeout(saving);
  saving = setTimeout(() => remember({ place: settings.place }), 300);
}

function refit() {
  fit();
  const system = systems[settings.place?.system];
  if (system) column.scrollTop += topOf(system) + settings.place.share * system.element.offsetHeight;
}

// Around this point of the window, or else around the selected note.
export function setZoom(wanted, point) {
  if (!systems.length) return;
  const box = column.getBoundingClientRect();
  const pivot = point ?? { x: box.left + box.width / 2, y: box.top + box.height / 2 };
  remember({ zoom: Math.min(MOST_ZOOM, Math.max(LEAST_ZOOM, wanted)) });
  const drift = systemAt(pivot.y - box.top).panes.holding(pivot, fit);
  column.scrollTop += drift;
  if (!point && near.has(systems[current().system])) systems[current().system].reveal();
}

on("layout", () => {
  const fresh = store.layout.systems.slice(systems.length);
  for (const place of fresh) {
    const system = new System(systems.length, place);
    systems.push(system);
    column.append(system.element);
    watcher.observe(system.element);
  }
  if (fresh.length) refit();
  refreshSoon();
});

on("reshaped", (first) => {
  for (const system of systems.splice(first)) {
    watcher.unobserve(system.element);
    near.delete(system);
    system.element.remove();
  }
});

on("view", (index) => near.has(systems[index]) && systems[index].draw());

on("selection", () => {
  const { system } = current();
  if (system !== undefined) {
    systems[system].draw();
    requestAnimationFrame(() => systems[system].reveal()); // once the footer has its new height
  }
  for (const own of near) own.mark();
});

on("arranging", refit);
column.addEventListener("scroll", notePlace);
addEventListener("resize", refit);
addEventListener("pagehide", () => settings.place && remember({ place: settings.place }));
