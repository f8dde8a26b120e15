// The styles to pick from, and those that were picked.

import { $, write } from "./dom.js";
import { caption, fillTiles } from "./tiles.js";

const GALLERY = 12;
const AFTER_TOUCH_MS = 2500;
let isUnderPointer = false;
let touchedAt = 0;

$("gallery").onpointermove = ({ pointerType }) => (isUnderPointer = pointerType === "mouse");
$("gallery").onpointerleave = () => (isUnderPointer = false);
$("gallery").onpointerdown = () => (touchedAt = Date.now());
const steady = () => isUnderPointer || Date.now() < touchedAt + AFTER_TOUCH_MS || Boolean($("gallery").querySelector(":focus-visible"));

function drawGallery({ origin, gallery, trail, state }, current) {
  const [items, tiles] = [[...origin, ...gallery], [...$("gallery").children]];
  // What the user picked keeps its place, even when the search has moved on, but pushes nothing out.
  const place = tiles.findIndex((tile) => tile.dataset.key === current);
  if (place >= 0 && !items.some(({ key }) => key === current)) items.splice(place, 0, trail.find(({ key }) => key === current));
  const isFilling = !origin.length && ["evolving", "waiting", "saving"].includes(state);
  // A shorter gallery would pull the shelves below it away from the pointer.
  const fewest = $("styles-panel").matches(":hover") ? tiles.length : isFilling ? GALLERY : 0;
  fillTiles($("gallery"), items, { steady, fewest, current });
  write($("gallery-title"), origin.length ? `Evolved from ${origin[0].name}` : "Evolved for this picture");
}

export const recipeOf = (key) => [...$("gallery").children].find((tile) => tile.dataset.key === key)?.item.recipe;

export function drawShelves(state) {
  // A variation or an adjustment still belongs to the style that it came from.
  const offered = new Set([...state.gallery, ...state.origin, ...state.styles].map(({ key }) => key));
  const isShown = (key) => offered.has(key) || [...$("gallery").children].some((tile) => tile.dataset.key === key);
  const current = state.trail.findLast(({ key }) => isShown(key))?.key ?? "";
  drawGallery(state, current);
  for (const shelf of ["media", "masters", "brushwork"]) {
    fillTiles($(`shelf-${shelf}`), state.styles.filter((each) => each.shelf === shelf), { label: ({ name }) => name, current });
  }
  fillTiles($("chosen"), state.chosen, { label: caption });
}
