// Put the page for one score together.

import { byId } from "./dom.js";
import { follow } from "./follow.js";
import "./footer.js";
import { buildHeader } from "./header.js";
import { showHome } from "./home.js";
import "./keyboard.js";
import { toPlace } from "./moves.js";
import { restoreOutbox } from "./outbox.js";
import { inTurn } from "./queue.js";
import { recall } from "./remembered.js";
import { refresh, store } from "./store.js";
import "./tools.js";
import "./unsaved.js";
import "./warnings.js";

export async function showScore(id, place) {
  store.id = id;
  recall();
  buildHeader();
  byId("score").hidden = false;
  byId("systems").focus();
  try {
    await inTurn(refresh);
  } catch (error) {
    byId("score").hidden = true;
    showHome();
    throw error;
  }
  restoreOutbox();
  follow();
  if (place) await inTurn(() => toPlace(place));
}
