// Rows of small pictures. They are fetched a few at a time, those in view only, so that the browser's
// connections stay free for what the user does next.

import { make, write } from "./dom.js";
import { about, link, now } from "./place.js";
import { address } from "./server.js";

const SIDE = devicePixelRatio > 1.5 ? 240 : 160;
const AT_ONCE = 2;
const RETRY_MS = 3000;
const waiting = new Set();
const inView = new WeakSet();
let loading = 0;

const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inView[isIntersecting ? "add" : "delete"](target);
  loadMore();
});

const isEmpty = ({ image }) => !image.src || image.className === "outdated";

function loadMore() {
  for (const tile of waiting) if (!tile.isConnected) waiting.delete(tile);
  const ready = [...waiting].filter((tile) => tile.wanted.urgent || inView.has(tile));
  // Empty tiles come before those that only want a newer picture.
  const rank = (tile) => (tile.wanted.urgent ? 0 : isEmpty(tile) ? 1 : 2);
  for (const tile of ready.sort((a, b) => rank(a) - rank(b))) {
    if (loading >= AT_ONCE + 2 * tile.wanted.urgent) return;
    waiting.delete(tile);
    load(tile, tile.wanted);
  }
}

async function load(tile, wanted) {
  const Need = wanted.urgent ? "action" : isEmpty(tile) ? "filling" : "none";
  loading += 1;
  tile.ariaBusy = tile.image.src ? null : "true";
  const isLoaded = await fetch(wanted.url, { headers: { Need } }).then((response) => response.blob().then(() => response.ok)).catch(() => false);
  loading -= 1;
  tile.ariaBusy = null;
  if (!isLoaded) setTimeout(() => tile.wanted === wanted && waiting.add(tile) && loadMore(), RETRY_MS);
  // An earlier picture is better than none.
  else if (tile.wanted === wanted || !tile.image.src) Object.assign(wanted, { isLoaded }).show();
  loadMore();
}

function makeTile() {
  const image = make("img", { alt: "", draggable: false });
  const tile = make("a", { image }, make("span", { className: "well" }, image), make("span", { className: "label" }));
  watcher.observe(tile);
  return tile;
}

export const caption = ({ name, step }) => [name, step].filter(Boolean).join(" · ");

function describe(tile, item, label) {
  Object.assign(tile, { item, href: link({ picture: item.key, own: item.own }), ariaLabel: label, title: item.about ?? label });
  tile.dataset.key = item.key;
  write(tile.lastChild, label);
}

// A tile in a `steady` row changes only once its new picture is there, and never while `steady()` holds.
function want(tile, item, { label = caption, urgent = false, steady }) {
  if (tile.wanted?.item.key !== item.key) {
    const wanted = { item, urgent, url: address("tile", about(item.key, { size: SIDE })) };
    wanted.show = () => {
      if (steady?.() && tile.image.src) return;
      describe(tile, item, label(item));
      Object.assign(tile.image, { src: wanted.url, className: "" });
      tile.shown = wanted;
    };
    tile.wanted = wanted;
    waiting.add(tile);
    if (!steady) tile.image.className = "outdated";
  }
  if (!steady || !tile.image.src) describe(tile, item, label(item));
  else if (tile.wanted.isLoaded && tile.shown !== tile.wanted) tile.wanted.show();
}

export function fillTiles(row, items, options = {}) {
  const count = Math.max(items.length, options.fewest ?? 0);
  while (row.children.length > count) removeTile(row.lastChild);
  while (row.children.length < count) row.append(makeTile());
  items.forEach((item, place) => want(row.children[place], item, options));
  const current = options.current ?? now.state.picture.key;
  for (const tile of row.children) tile.ariaCurrent = tile.dataset.key === current ? "true" : null;
  loadMore();
}

function removeTile(tile) {
  watcher.unobserve(tile);
  tile.remove();
}

export function clearTiles(row) {
  [...row.children].forEach(removeTile);
}
