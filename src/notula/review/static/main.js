// The address says what to show: the list of scores, or after "#" one score.

import "./clicks.js";
import { notify } from "./dom.js";
import { showHome } from "./home.js";
import { acceptDrops } from "./upload.js";

addEventListener("unhandledrejection", (event) => notify(event.reason.message));
addEventListener("hashchange", () => location.reload());
acceptDrops();

const id = location.hash.slice(1);
if (/^[0-9a-f]+$/.test(id)) import("./score.js").then(({ showScore }) => showScore(id));
else showHome();
