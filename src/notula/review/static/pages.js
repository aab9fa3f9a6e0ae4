// Putting a score's pages in order, removing some and adding others.

import { call, query } from "./api.js";
import { ask, field } from "./dialog.js";
import { html } from "./dom.js";

export function thumbnail(score, page) {
  const src = `/api/scores/${score.id}/thumbnail?${query({ page })}`;
  return html("img", { src, alt: "", loading: "lazy", onerror: ({ target }) => target.remove() });
}

function row(score, { number, name, page_in_file: place }) {
  const mover = (sign, way, move) => {
    const onclick = ({ currentTarget }) => (move(), currentTarget.focus());
    return html("button", { type: "button", "aria-label": `Move page ${number} ${way}`, onclick }, sign);
  };
  const kept = html("input", { type: "checkbox", checked: true, value: number, "aria-label": `Keep page ${number}` });
  const item = html(
    "li",
    {},
    kept,
    html("div", { class: "picture" }, thumbnail(score, number)),
    html("span", {}, `Page ${number}`, html("small", {}, place > 1 ? `${name}, page ${place}` : name)),
    mover("↑", "up", () => item.previousElementSibling?.before(item)),
    mover("↓", "down", () => item.nextElementSibling?.after(item)),
  );
  return item;
}

export async function changePages(score) {
  const pages = await call("GET", `/${score.id}/pages`);
  const list = html("ol", { class: "pages" }, ...pages.map((page) => row(score, page)));
  const adding = field("Add at the end", "files", { type: "file", multiple: true });
  const note = html(
    "p",
    { class: "help" },
    "The ticked pages become a new score, with their corrections. This one stays.",
  );
  if (!(await ask(`Pages of ${score.title || score.name}`, [list, !score.imported && adding, note]))) return;
  const form = new FormData();
  const kept = [...list.querySelectorAll("input:checked")].map((box) => box.value);
  for (const number of kept) form.append("keep", number);
  for (const file of adding.control.files) form.append("file", file);
  const isSame = `${kept}` === `${pages.map((page) => page.number)}` && !form.has("file");
  if (!isSame) await call("POST", `/${score.id}/pages`, form);
}
