// Draws the page from the server's state, whenever the address changes and every so often besides.

import { drawAdjusting, isSliding, setUpAdjusting } from "./adjust.js";
import { $, write } from "./dom.js";
import { drawEasel, showPicture } from "./easel.js";
import { drawEvolving } from "./evolve.js";
import "./files.js";
import { drawLibrary, restore } from "./library.js";
import { complain, during, hush, refuse, sentence } from "./notices.js";
import "./peek.js";
import { arrive, go, link, now, on, refresh } from "./place.js";
import { setUpSaving } from "./save.js";
import { ask, isHolding, Offline, post } from "./server.js";
import { drawShelves, recipeOf } from "./shelves.js";
import { resetTabs } from "./tabs.js";
import { clearTiles } from "./tiles.js";
import { drawVariations, varyIfNew } from "./variations.js";

const BUSY_POLL_MS = 500;
const RESTING_POLL_MS = 1500;
const PATIENCE_MS = 500;
let painted = null;

function showScreen(id) {
  if (!$(id).hidden) return;
  for (const screen of document.querySelectorAll("main")) screen.hidden = screen.id !== id;
  if (id !== "studio") document.querySelector("dialog[open]")?.close();
  $(id).querySelector("h1").focus({ preventScroll: true });
}

on("state", (state) => {
  document.title = state.title ? `${state.title} · cgp-npr` : "cgp-npr";
  if (!now.place.run) {
    drawLibrary(state);
    return showScreen("home");
  }
  document.body.classList.toggle("of-expressions", state.kind !== "paint");
  write($("title"), state.title);
  showScreen("studio");
  if (!isSliding()) painted = showPicture(state.picture.key) ?? painted;
  for (const draw of [drawEasel, drawVariations, drawShelves, drawEvolving]) draw(state);
  if (state.kind === "paint") drawAdjusting(state);
});

on("trouble", (error) => {
  // A pick that is still held may be news to the server.
  if (error instanceof Offline || isHolding()) return;
  const { run, picture } = now.place;
  const isPicture = picture && /picture/.test(error.message);
  const heading = error.restorable ? "This run was deleted" : error.status === 404 ? "This run is not here"
    : isPicture ? "This picture cannot be shown" : "This run cannot be opened";
  now.state = null;
  write($("trouble").children[0], heading);
  write($("trouble").children[1], sentence(error.message));
  Object.assign($("trouble-restore"), { hidden: !error.restorable, onclick: () => restore(run) });
  Object.assign($("trouble-run"), { hidden: !isPicture, href: link({}) });
  showScreen("trouble");
});

on("arrive", async (isAnotherRun) => {
  const { place } = now;
  if (isAnotherRun) {
    resetTabs();
    $("studio").hidden = true;
    document.querySelectorAll(".tiles, #trail").forEach(clearTiles);
  } else if (place.picture) {
    painted = showPicture(place.picture) ?? painted;
  }
  // Stored first, so that what is on view can never be lost.
  const keep = () => post("choose", place, { recipe: recipeOf(place.picture) }).catch((error) => error);
  const refusal = await during("Opening…", async () => {
    const answer = place.picture && (await keep());
    await refresh();
    return answer;
  }, PATIENCE_MS);
  const isHere = place === now.place;
  // Where the picture cannot be shown either, the whole screen says so.
  if (refusal instanceof Error && (now.state || !isHere)) return refuse(new Error(`your pick was not saved: ${refusal.message}`));
  if (!isHere || !now.state) return;
  await painted;
  if (place === now.place) await varyIfNew().catch(complain);
});

// Only when the user leaves: a run that opens by itself must not take away a refusal.
const runAt = (url) => new URL(url).hash.split("/")[0];
addEventListener("hashchange", ({ oldURL, newURL }) => runAt(oldURL) === runAt(newURL) || hush());

for (const button of document.querySelectorAll("[data-close]")) button.onclick = () => button.closest("dialog").close();

async function poll() {
  if (!document.hidden) await refresh();
  const states = (now.state?.runs ?? [now.state]).map((each) => each?.state);
  setTimeout(poll, states.includes("evolving") || states.includes("saving") ? BUSY_POLL_MS : RESTING_POLL_MS);
}
document.onvisibilitychange = () => document.hidden || refresh();

const controls = await ask("controls");
setUpAdjusting(controls);
setUpSaving(controls);
setTimeout(poll, BUSY_POLL_MS);
// Where the folder that is served is itself a run, that is what the user came for.
await (controls.isRun && !location.href.includes("#") ? go({ run: "." }, { replace: true }) : arrive());
