// Buttons for commands, which follow the selection.

import { perform, possible } from "./commands.js";
import { html } from "./dom.js";
import { ICONS } from "./icons.js";
import { current, focusMusic, on } from "./store.js";

const lasting = new Map();

// A click leaves the focus where it was, so that Space and Enter keep their meaning.
export function button(command, attributes, ...content) {
  const title = `${command.title} (${command.key})`;
  const events = { onclick: () => perform(command), onmousedown: (event) => event.preventDefault() };
  return html("button", { title, "data-repeats": command.repeats, ...events, ...attributes }, ...content);
}

export function toolButton(command) {
  const element = button(command, { "aria-label": command.title }, command.label ?? ICONS[command.icon]());
  lasting.set(element, command);
  return element;
}

on("selection view layout outbox arranging", () => {
  const { note } = current();
  for (const [element, command] of lasting) {
    if (element === document.activeElement && !possible(command)) focusMusic();
    element.disabled = !possible(command);
    if (command.pressed) element.setAttribute("aria-pressed", Boolean(note && command.pressed(note)));
  }
});
