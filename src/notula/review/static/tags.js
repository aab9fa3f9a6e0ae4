// Each request to correct has a tag, by which the server knows one that comes twice, and a window its own work.

const KEY = "notula-windows";
const random = () => Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(36)).join("");
const windowOf = (tag) => tag.split("-")[0];

const name = random();
const own = new Set([name]);

// The names pass on to the reloaded page. They are stored only for that moment, or a duplicated tab would get them.
try {
  for (const earlier of JSON.parse(sessionStorage.getItem(KEY)) ?? []) own.add(earlier);
  addEventListener("pagehide", () => sessionStorage.setItem(KEY, JSON.stringify([...own])));
  addEventListener("pageshow", () => sessionStorage.removeItem(KEY));
  sessionStorage.removeItem(KEY);
} catch {
  // Without storage, undo asks once more after a reload.
}

export const newTag = () => `${name}-${random()}`;
export const isOwn = (tag) => own.has(windowOf(tag));
