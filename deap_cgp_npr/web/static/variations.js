// The strip under the picture.

import { act } from "./actions.js";
import { $, write } from "./dom.js";
import { go, now, refresh, shown } from "./place.js";
import { post } from "./server.js";
import { clearTiles, fillTiles } from "./tiles.js";

const NINE = 9;
let making = null;

async function vary() {
  const about = shown();
  making = about.picture;
  drawVariations(now.state);
  try {
    await post("vary", about);
  } finally {
    making = null;
    await refresh();
  }
}

// A picture that is chosen gets its first nine unasked.
export async function varyIfNew() {
  const { place, state } = now;
  if (place.picture && state?.picture.key === place.picture && state.picture.breeds && !state.variations.length) await vary();
}

$("vary").onclick = () => act("", async () => {
  const before = now.state.amongSiblings ? 0 : now.state.variations.length;
  if (before) await vary();
  else await go({ ...shown(), own: true });
  const first = $("variations").children[before];
  first?.focus();
  first?.scrollIntoView({ inline: "start", block: "nearest" });
}, { once: `vary ${location.hash}` });

export function drawVariations({ variations, amongSiblings, picture }) {
  const [row, isMaking] = [$("variations"), making === picture.key];
  const family = variations[0]?.source ?? picture.key;
  if (row.dataset.family !== family) clearTiles(row);
  row.dataset.family = family;
  fillTiles(row, variations, { urgent: true, label: ({ step }) => step, fewest: variations.length + NINE * isMaking });
  write($("vary").lastChild, variations.length && !amongSiblings ? "Nine more" : "Vary this one");
  $("vary").disabled = !picture.breeds;
  $("strip-hint").hidden = row.children.length > 0;
  write($("strip-hint"), picture.breeds ? "Pick a style to see nine variations of it here." : "This style was edited by hand, so it cannot be varied.");
}
