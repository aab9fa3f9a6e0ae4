// Commands run one after another, each seeing what the last one left.

import { notify } from "./dom.js";

let last = Promise.resolve();
let failures = 0;
let commands = 0; // waiting or running

export const busy = () => commands > 0;

// For the page's own upkeep. The caller deals with a failure.
export function inTurn(task) {
  const result = last.then(task);
  last = result.catch(() => {});
  return result;
}

// For what the user asks. Commands given behind one that fails were meant for the note that it would have
// selected, so `instead` runs in their place.
export function enqueue(task, instead = () => {}) {
  const failuresBefore = failures;
  commands += 1;
  return inTurn(async () => {
    try {
      if (failures === failuresBefore) return await task();
      notify("That did not work, so what you pressed after it was not carried out.");
      instead();
    } catch (error) {
      failures += 1;
      notify(error.message);
    } finally {
      commands -= 1;
    }
  });
}
