// A small form over the page.

import { html } from "./dom.js";

// The value of a choice is its place among the labels.
export const choice = (label, name, labels, chosen) =>
  html(
    "label",
    {},
    label,
    html("select", { name }, ...labels.map((text, i) => html("option", { value: i, selected: i === chosen }, text))),
  );

export const field = (label, name, attributes) => html("label", {}, label, html("input", { name, ...attributes }));

// A question that may come unexpected, in the midst of typing. So no stray key says yes.
export const confirm = (question, action) => ask(question, [], action, { wary: true });

// Resolves to the form's values, or to null if it was cancelled. Without an action it only informs.
export function ask(title, rows, action = "Apply", { wary = false } = {}) {
  const submit = action && html("button", { class: "primary", value: "yes" }, action);
  const close = { type: "button", autofocus: wary, onclick: () => dialog.close() };
  const cancel = html("button", close, action ? "Cancel" : "Close");
  const form = html("form", { method: "dialog" }, html("h2", {}, title), ...rows.filter(Boolean));
  form.append(html("div", { class: "actions" }, submit, cancel));
  const dialog = html("dialog", { "aria-label": title }, form);
  form.addEventListener("keydown", (event) => {
    if (event.key === " " && !action) event.preventDefault(); // or the rest of a typed line would act as commands
    if (event.key !== "Enter" || event.target.tagName !== "SELECT") return;
    event.preventDefault();
    form.requestSubmit(submit);
  });
  document.body.append(dialog);
  dialog.showModal();
  form.querySelector("input:focus")?.select();
  const answer = new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      resolve(dialog.returnValue === "yes" ? Object.fromEntries(new FormData(form)) : null);
      dialog.remove();
    }),
  );
  if (!wary) dialog.dispatchEvent(new Event("formopen", { bubbles: true })); // for keys that were typed ahead
  return answer;
}
