// Putting a score's pages in order, turning or removing some and adding others.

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
  const src = `/api/scores/${score.id}/pages/${number}`;
  const picture = score.imported ? thumbnail(score, number) : html("img", { class: "whole", src, alt: "", loading: "lazy" });
  const turn = () => {
    item.dataset.turn = (Number(item.dataset.turn ?? 0) + 1) % 4;
    picture.style.rotate = `${90 * item.dataset.turn}deg`;
  };
  const item = html(
    "li",
    {},
    kept,
    html("div", { class: "picture" }, picture),
    html("span", {}, `Page ${number}`, html("small", {}, place > 1 ? `${name}, page ${place}` : name)),
    !score.imported && html("button", { type: "button", "aria-label": `Turn page ${number}`, onclick: turn }, "↻"),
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
    "The ticked pages become a new score, with their corrections. This one stays. A page that you turn is read afresh, just as it is shown here.",
  );
  if (!(await ask(`Pages of ${score.title || score.name}`, [list, !score.imported && adding, note]))) return;
  const form = new FormData();
  const kept = [...list.querySelectorAll("input:checked")].map((box) => box.value);
  for (const number of kept) form.append("keep", number);
  for (const item of list.querySelectorAll("[data-turn]"))
    form.append("turn", `${item.querySelector("input").value}:${item.dataset.turn}`);
  for (const file of adding.control.files) form.append("file", file);
  const isSame = `${kept}` === `${pages.map((page) => page.number)}` && !form.has("file") && !form.has("turn");
  if (!isSame) await call("POST", `/${score.id}/pages`, form);
}
