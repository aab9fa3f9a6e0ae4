// From keys to commands.

import { COMMANDS, perform, possible } from "./commands.js";

const NAMES = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", " ": "Space" };

function nameOf(event) {
  const key = NAMES[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  // Which signs and figures need Shift depends on the keyboard.
  const shift = event.shiftKey && (event.key.length > 1 || /\p{L}/u.test(event.key));
  return `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.altKey ? "Alt+" : ""}${shift ? "Shift+" : ""}${key}`;
}

addEventListener("keydown", (event) => {
  const name = nameOf(event);
  if (name === "Escape") for (const menu of document.querySelectorAll(".menu[open]")) menu.open = false;
  const presses = ["Enter", "Space"].includes(name) && event.target.closest("button, summary, a, input");
  if (presses || event.target.closest("dialog, input[type=number]")) return;
  const command = Object.values(COMMANDS).find(({ key, also }) => name === key || name === also);
  if (!command) return;
  // With no note selected, the arrows still scroll.
  if (possible(command) || !"↑↓".includes(name)) event.preventDefault();
  perform(command);
});
