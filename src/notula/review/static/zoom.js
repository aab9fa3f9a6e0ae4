// Zooming by pinch, by Ctrl and the wheel, by a double tap and by keys.

import { byId } from "./dom.js";
import { settings } from "./remembered.js";
import { setZoom } from "./systems.js";

const STEP = 1.25;
const WHEEL_PIXELS = 200; // that enlarge by a factor of e
const LONGEST_TURN = 40; // pixels; a mouse's wheel gives many more in one step than a pinch on a touchpad

const column = byId("systems");

export const zoomIn = () => setZoom(settings.zoom * STEP);
export const zoomOut = () => setZoom(settings.zoom / STEP);
export const toggleZoom = (point) => setZoom(settings.zoom === 1 ? 2 : 1, point);

function onWheel(event) {
  if (!event.ctrlKey) return;
  event.preventDefault();
  const turn = Math.max(-LONGEST_TURN, Math.min(LONGEST_TURN, event.deltaY));
  setZoom(settings.zoom * Math.exp(-turn / WHEEL_PIXELS), { x: event.clientX, y: event.clientY });
}

let pinch = null; // the zoom for each pixel between the two fingers

function onTouch(event) {
  const [first, second] = event.touches;
  if (!second) return (pinch = null);
  if (event.cancelable) event.preventDefault();
  const spread = Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY) || 1;
  if (event.type !== "touchmove" || !pinch) pinch = settings.zoom / spread;
  else setZoom(pinch * spread, { x: (first.clientX + second.clientX) / 2, y: (first.clientY + second.clientY) / 2 });
}

column.addEventListener("wheel", onWheel, { passive: false });
for (const type of ["touchstart", "touchmove", "touchend"]) column.addEventListener(type, onTouch, { passive: false });
column.addEventListener("doubletap", ({ detail }) => toggleZoom(detail));
