// Correcting which staves there are, and which of them sound together.

import { ask, choice, field } from "./dialog.js";
import { html } from "./dom.js";
import { correct } from "./saving.js";
import { store } from "./store.js";

// What can be done from the selected staff, each with its words.
function changesAt({ system, bar, staff }) {
  const { id } = bar.staves[staff];
  const { systems } = store.layout;
  const [isFirst, isLast] = [staff === 0, staff === bar.staves.length - 1];
  const add = (below, ownLine) => ({ action: "add_staff", staff: id, below, ownLine });
  return [
    !isFirst && ["This staff starts a line of its own", { action: "split_system", staff: id }],
    !isLast && ["The next staff starts a line of its own", { action: "split_system", staff: bar.staves[staff + 1].id }],
    systems[system + 1]?.page === systems[system].page && ["The next line sounds with this one", { action: "join_systems" }],
    ["A staff is missing below this one", add(true, false)],
    ["A staff is missing above this one", add(false, false)],
    isLast && ["A line is missing after this one", add(true, true)],
    isFirst && ["A line is missing before this one", add(false, true)],
    ["This is no staff: delete it here", { action: "delete_staff", staff: id }],
  ].filter(Boolean);
}

export async function systemForm(at) {
  const changes = changesAt(at);
  const what = choice("Change", "change", changes.map(([words]) => words), 0);
  const bars = field("Its bars", "bars", { type: "number", min: 1, max: 40, value: 4, required: true });
  const offer = () => (bars.hidden = !changes[what.control.value][1].ownLine);
  what.addEventListener("change", offer);
  offer();
  const help = html("p", { class: "help" }, "A new staff is empty. Double-click its notes on the scan to add them.");
  const answer = await ask("Staves of this line", [what, bars, help]);
  if (!answer) return;
  const { ownLine, ...correction } = changes[answer.change][1];
  await correct(at, ownLine ? { ...correction, bars: Number(answer.bars) } : correction);
}
