// The column of systems. Only those near the window hold pictures and engravings, so length costs nothing.

import { byId } from "./dom.js";
import { System } from "./system.js";
import { awaitServer, current, load, on, store } from "./store.js";

const column = byId("systems");
export const systems = [];
const near = new Set();

const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      const system = systems[target.dataset.system];
      if (isIntersecting) near.add(system);
      else if (near.delete(system)) system.empty();
    }
    refreshSoon();
  },
  { root: column, rootMargin: "60% 0px" },
);

let timer;
let zoom = 1;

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
  if (!systems.length) return;
  const middle = (values) => values.sort((a, b) => a - b)[values.length >> 1];
  const [width, height] = ["width", "height"].map((side) => middle(systems.map((system) => system[side])));
  const room = column.clientWidth - 36;
  const beside = height / width > 0.55 && room > 1000;
  const across = room / (beside ? 2 : 1);
  const space = zoom * Math.min(across / width, Math.max(7, (column.clientHeight - 70) / (beside ? 1 : 2) / height));
  column.classList.toggle("beside", beside);
  for (const system of systems) {
    // Lines that are nearly as long as the usual one are made exactly as long.
    const own = system.width > 0.85 * width ? (space * width) / system.width : space;
    system.element.style.setProperty("--space", `${own}px`);
  }
}

export function toggleZoom() {
  const share = column.scrollTop / column.scrollHeight;
  zoom = zoom === 1 ? 2 : 1;
  fit();
  column.scrollTop = share * column.scrollHeight;
  systems[current().system]?.reveal();
}

on("layout", () => {
  const fresh = store.layout.systems.slice(systems.length);
  for (const place of fresh) {
    const system = new System(systems.length, place);
    systems.push(system);
    column.append(system.element);
    watcher.observe(system.element);
  }
  if (fresh.length) fit();
  refreshSoon();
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

column.addEventListener("doubletap", toggleZoom);
addEventListener("resize", fit);
