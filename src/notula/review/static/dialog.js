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

// Resolves to the form's values, or to null if it was cancelled. Without an action it only informs.
export function ask(title, rows, action = "Apply") {
  const confirm = action && html("button", { class: "primary", value: "yes" }, action);
  const cancel = html("button", { type: "button", onclick: () => dialog.close() }, action ? "Cancel" : "Close");
  const form = html("form", { method: "dialog" }, html("h2", {}, title), ...rows);
  form.append(html("div", { class: "actions" }, confirm, cancel));
  const dialog = html("dialog", { "aria-label": title }, form);
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.target.tagName !== "SELECT") return;
    event.preventDefault();
    form.requestSubmit(confirm);
  });
  document.body.append(dialog);
  dialog.showModal();
  form.querySelector("input:focus")?.select();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      resolve(dialog.returnValue === "yes" ? Object.fromEntries(new FormData(form)) : null);
      dialog.remove();
    }),
  );
}
