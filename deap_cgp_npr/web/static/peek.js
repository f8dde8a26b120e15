// A tile that the mouse rests on is shown large, until the mouse moves off. That is no choice.

import { $, latestOnly } from "./dom.js";
import { show, stageSize } from "./easel.js";
import { about, on } from "./place.js";
import { address, blobAt } from "./server.js";

const REST_MS = 250;
let tile = null;
let timer = null;

const peek = latestOnly(async (asked) => {
  if (asked !== tile) return;
  await show($("peek"), await blobAt(address("picture", about(asked.dataset.key, { size: stageSize() }))));
  $("peek").hidden = asked !== tile;
});

function restOn(next) {
  if (next === tile) return;
  clearTimeout(timer);
  tile = next;
  if (tile) timer = setTimeout(() => peek(tile).catch(() => restOn(null)), REST_MS);
  else $("peek").hidden = true;
}

$("studio").onpointermove = ({ target, pointerType }) =>
  restOn(pointerType === "mouse" ? target.closest("a[data-key]:not([aria-current])") : null);
$("studio").onpointerleave = () => restOn(null);
on("arrive", () => restOn(null));
