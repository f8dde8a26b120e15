// The large picture, and the ways to look at it: beside another, close up, and stroke by stroke.

import { act } from "./actions.js";
import { subject } from "./changes.js";
import { $, latestOnly, make, write } from "./dom.js";
import { complain, during } from "./notices.js";
import { about, link, now, on } from "./place.js";
import { address, blobAt, submit } from "./server.js";
import { caption, fillTiles } from "./tiles.js";

const SIZE_STEP = 400;
const LARGEST = 2400;
const CLOSE_UP_SIZE = 3000;
const REPLAY_SIZE = 900;
const PATIENCE_MS = 900;

// In steps, so that a window that is resized a little asks for the same picture.
export function stageSize() {
  const side = Math.max($("stage").clientWidth, $("stage").clientHeight) * Math.min(devicePixelRatio, 2);
  return Math.min(LARGEST, Math.max(2, Math.ceil(side / SIZE_STEP)) * SIZE_STEP);
}

export async function show(image, blob) {
  const [before, next] = [image.src, make("img", { src: URL.createObjectURL(blob) })];
  await next.decode();
  image.src = next.src;
  URL.revokeObjectURL(before);
  return next;
}

let wanted = null;

const paint = latestOnly(async (url, run, key) => {
  try {
    const blob = await during("Painting…", () => blobAt(url), PATIENCE_MS);
    if (run !== now.place.run) return;
    const { naturalWidth, naturalHeight } = await show($("picture"), blob);
    $("frame").style.setProperty("--shape", naturalWidth / naturalHeight);
    $("picture").dataset.key = key;
    if (url === wanted) $("picture").classList.remove("awaited");
  } catch (error) {
    // With the server back, it is asked for again.
    if (!error.status) wanted = null;
    complain(error);
  }
});

export function showPicture(key) {
  const url = address("picture", about(key, { size: stageSize() }));
  if (url === wanted) return;
  wanted = url;
  if (now.place.picture) stopReplay();
  $("picture").classList.toggle("awaited", Boolean(now.place.picture));
  return paint(url, now.place.run, key);
}

let replaying = null;

function drawReplay() {
  $("replay").querySelector("use").setAttribute("href", replaying ? "#i-stop" : "#i-play");
  write($("replay").lastChild, replaying ? "Stop" : "Replay");
}

function stopReplay() {
  replaying = null;
  $("replay-picture").hidden = true;
  drawReplay();
}

$("replay").onclick = () => {
  if (replaying) return stopReplay();
  const asked = (replaying = {});
  drawReplay();
  act("Painting it again, stroke by stroke…", async () => {
    try {
      const film = await (await submit("download", await subject(), { kind: "time-lapse", format: "webp", size: REPLAY_SIZE })).blob();
      if (replaying !== asked) return;
      await show($("replay-picture"), film);
      $("replay-picture").hidden = replaying !== asked;
    } catch (error) {
      stopReplay();
      throw error;
    }
  });
};

const showOther = latestOnly(async () => {
  const [path, key] = $("other").value === "photo" ? ["photo"] : ["picture", $("other").value];
  await blobAt(address(path, about(key, { size: stageSize() }))).then((blob) => show($("other-picture"), blob)).catch(complain);
});

// The other picture stays at the left while the user goes on choosing.
function compare(isOn) {
  $("compare").ariaPressed = isOn;
  $("comparison").hidden = $("other").hidden = !isOn;
  if (!isOn) return;
  const { kind, picture, trail, chosen } = now.state;
  const others = new Map([trail.at(-2), ...chosen.toReversed(), picture].filter(Boolean).map((each) => [each.key, each]));
  $("other").replaceChildren(
    ...(kind === "paint" ? [new Option("The photo", "photo")] : []),
    ...[...others.values()].map((each) => new Option(caption(each), each.key)),
  );
  $("other").value = trail.at(-2)?.key ?? $("other").value;
  showOther();
}
$("compare").onclick = () => compare($("comparison").hidden);
$("other").onchange = () => showOther();
$("split").oninput = () => $("frame").style.setProperty("--split", `${$("split").value}%`);

$("zoom").onclick = () => act("Painting it larger…", async () => {
  const [{ edition }, picture] = [now.state, await subject()];
  await show($("zoom-picture"), await blobAt(address("picture", { ...picture, edition, size: CLOSE_UP_SIZE })));
  await $("zoom-picture").decode();
  $("zoom-picture").width = $("zoom-picture").naturalWidth / Math.min(devicePixelRatio, 2);
  $("zoom-dialog").showModal();
  const view = $("zoom-view");
  view.scrollTo((view.scrollWidth - view.clientWidth) / 2, (view.scrollHeight - view.clientHeight) / 2);
}, { once: "zoom" });
$("zoom-view").onpointermove = ({ buttons, pointerType, movementX, movementY }) => {
  if (buttons === 1 && pointerType === "mouse") $("zoom-view").scrollBy(-movementX, -movementY);
};

on("arrive", (isAnotherRun) => {
  if (isAnotherRun || now.state.state !== "evolving") $("follow").hidden = true;
  if (!isAnotherRun) return;
  wanted = null;
  $("picture").removeAttribute("src");
  delete $("picture").dataset.key;
  stopReplay();
  compare(false);
});

export function drawEasel({ picture, trail, state }) {
  const isFollowing = !now.place.picture;
  const words = isFollowing && ["evolving", "elsewhere"].includes(state) ? "The best so far" : caption(picture);
  write($("caption"), words);
  $("picture").alt = words;
  // It stays when the run ends behind the user's pick, as the way to what the run found.
  Object.assign($("follow"), { href: link({}), hidden: isFollowing || (state !== "evolving" && $("follow").hidden) });
  write($("follow"), state === "evolving" ? "Watch" : "Result");
  // A picture that may change at any moment is no step yet.
  const steps = isFollowing ? trail.slice(0, -1) : trail;
  const isLonger = $("trail").children.length !== steps.length;
  fillTiles($("trail"), steps.map((each) => ({ ...each, own: true })));
  if (isLonger) $("trail").scrollLeft = $("trail").scrollWidth;
}
