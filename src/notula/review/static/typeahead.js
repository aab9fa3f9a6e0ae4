// Keys that are typed for a form which is still waiting its turn. They are held, and typed into it when it opens.

let held = null;

export const holdKeys = () => (held ??= []);

// Whether the key was taken.
export function heldBack(event) {
  held?.push(event);
  return Boolean(held);
}

export function takeHeld() {
  const keys = held ?? [];
  held = null;
  return keys;
}

export const isCharacter = (event) =>
  [...event.key].length === 1 && !event.metaKey && (!event.ctrlKey || event.getModifierState("AltGraph"));

// Does what the browser would have done. Returns the keys that came after the form was closed.
export function typeInto(dialog, keys) {
  const begun = new Set(); // fields whose first content, which was selected, has been typed over
  while (keys.length && dialog.open) {
    const event = keys.shift();
    const control = document.activeElement;
    if (event.key === "Escape") dialog.close();
    else if (event.key === "Enter") press(dialog, control);
    else if (event.key === "Tab") tab(dialog, control, event.shiftKey ? -1 : 1);
    else if (control.tagName === "SELECT") choose(control, event.key);
    else if (control.type === "checkbox" && event.key === " ") control.click();
    else if (control.type === "text") edit(control, event);
    else if (control.type === "number" && (/^\d$/.test(event.key) || event.key === "Backspace")) {
      const digits = begun.has(control) ? control.value : "";
      control.value = event.key === "Backspace" ? digits.slice(0, -1) : digits + event.key;
      begun.add(control);
    }
  }
  return keys;
}

function press(dialog, control) {
  (control.tagName === "BUTTON" ? control : dialog.querySelector("button")).click();
}

function tab(dialog, control, way) {
  const controls = [...dialog.querySelectorAll("input, select, button")];
  const next = controls.at((controls.indexOf(control) + way) % controls.length);
  next.focus();
  next.select?.();
}

function choose(list, key) {
  const options = [...list.options];
  const step = { ArrowUp: -1, ArrowDown: 1 }[key];
  const named = options.find(({ text }) => key.length === 1 && text.toLowerCase().startsWith(key.toLowerCase()));
  const option = step ? options[list.selectedIndex + step] : named;
  if (option) option.selected = true;
  list.dispatchEvent(new Event("change", { bubbles: true }));
}

function edit(field, event) {
  const { selectionStart: start, selectionEnd: end, value } = field;
  const [back, on] = start < end ? [start, end] : [Math.max(0, start - 1), end + 1];
  const caret = { ArrowLeft: back, ArrowRight: on, Home: 0, End: value.length }[event.key];
  if (isCharacter(event)) field.setRangeText(event.key, start, end, "end");
  else if (event.key === "Backspace") field.setRangeText("", back, end, "end");
  else if (event.key === "Delete") field.setRangeText("", start, on, "end");
  else if (caret !== undefined) field.setSelectionRange(caret, caret);
}
