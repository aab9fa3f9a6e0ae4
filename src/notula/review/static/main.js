// The address says what to show: the list of scores, or after "#" one score, perhaps at "/page/bar".

import "./clicks.js";
import { notify } from "./dom.js";
import { showHome } from "./home.js";
import { offerTuneSearch } from "./tunes.js";
import { acceptDrops } from "./upload.js";

addEventListener("unhandledrejection", (event) => notify(event.reason.message));
addEventListener("hashchange", () => location.reload());
acceptDrops();
offerTuneSearch();

const [id, page, bar] = location.hash.slice(1).split("/");
const place = page && { page: Number(page), bar: bar ? Number(bar) : null };
if (/^[0-9a-f]+$/.test(id)) import("./score.js").then(({ showScore }) => showScore(id, place));
else showHome();
