// Double clicks and double taps. A button's first click can bring another bar or another button under the second.

const DOUBLE_TIME = 400; // milliseconds
const DOUBLE_REACH = 30; // pixels

export const isSecond = (event, first) =>
  Boolean(first) &&
  (event.timeStamp - first.timeStamp < DOUBLE_TIME || event.detail === 2) &&
  Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) < DOUBLE_REACH;

let lastPress = null; // the click on a button that is to act once

function guard(event) {
  if (!event.detail) return; // a key or a script
  if (isSecond(event, lastPress)) {
    event.preventDefault();
    event.stopPropagation();
  } else if (event.type === "click") {
    lastPress = event.target.closest("button:not([data-repeats])") && event;
  }
}

addEventListener("click", guard, true);
addEventListener("dblclick", guard, true);
