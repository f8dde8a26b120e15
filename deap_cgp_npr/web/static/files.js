// Photos and styles, chosen or dropped.

import { act } from "./actions.js";
import { change, subject } from "./changes.js";
import { $, onFiles } from "./dom.js";
import { previewMask } from "./mask.js";
import { say } from "./notices.js";
import { go, now } from "./place.js";
import { post } from "./server.js";

const isStyle = (file) => /\.json$/i.test(file.name);

const SHOW_ALL = { label: "Show all", work: () => go({ run: null }) };
// The runs made since there was last no photo in line.
let burst = null;

// Of photos that are given together the first opens, and the others wait their turn to evolve.
async function paint(photos, { style, from } = {}) {
  const made = burst?.made ?? [];
  const mine = (burst = { made });
  let later = false;
  await Promise.all(photos.map((photo) => act(`Painting ${photo?.name ?? "the sample"}…`, async () => {
    const place = await post("runs", await from, { photo, style, later });
    made.push(place);
    if (!later) await go(place);
    later = true;
    if (place.isFrame) say(`${photo.name} is a clip, and this is its first frame. Save can paint all of it as a film.`);
  }, { lane: "runs", once: !photo && !style && "sample" })));
  if (burst !== mine) return;
  burst = null;
  if (made.length > 1) say(`Painted ${made.length} photos. The others are among your pictures.`, { action: SHOW_ALL });
}

const wear = (style) => change(`Painting in ${style.name}…`, (about) => post("style", about, { style }));

function take(...files) {
  const [styles, photos] = [files.filter(isStyle), files.filter((file) => !isStyle(file))];
  if (styles.length > 1) return say("Give one style at a time.", { failure: true });
  if (!photos.length && now.state?.kind === "paint") return wear(styles[0]);
  paint(photos.length ? photos : [null], { style: styles[0] });
}

onFiles($("photo"), take);
onFiles($("style-file"), wear);
onFiles($("another"), (photo) => paint([photo], { from: subject() }));
$("sample").onclick = () => paint([null]);

document.ondragover = (event) => {
  event.preventDefault();
  $("drop-hint").hidden = !event.dataTransfer.types.includes("Files") || Boolean(document.querySelector("dialog[open]"));
};
document.ondragleave = (event) => ($("drop-hint").hidden ||= !event.relatedTarget);
document.ondrop = (event) => {
  $("drop-hint").hidden = true;
  if (event.target.name === "clip") return;
  event.preventDefault();
  const files = [...event.dataTransfer.files];
  if (!files.length) return;
  if (!document.querySelector("dialog[open]")) take(...files);
  else if (!$("mask-dialog").open) say("Close this window, and then drop that again.", { failure: true });
  else if (files.length > 1) say("Give one mask at a time.", { failure: true });
  else previewMask(files[0]);
};
