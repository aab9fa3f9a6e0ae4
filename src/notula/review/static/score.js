// Put the page for one score together.

import { byId } from "./dom.js";
import "./footer.js";
import { buildHeader } from "./header.js";
import { showHome } from "./home.js";
import "./keyboard.js";
import { follow, store } from "./store.js";

export async function showScore(id) {
  store.id = id;
  buildHeader();
  byId("score").hidden = false;
  byId("systems").focus();
  try {
    await follow();
  } catch (error) {
    byId("score").hidden = true;
    showHome();
    throw error;
  }
}
