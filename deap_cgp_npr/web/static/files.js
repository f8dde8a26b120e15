// Photos and styles, chosen or dropped.

import { $, onFiles } from "./dom.js";
import { previewMask } from "./mask.js";
import { act, during, say, sentence } from "./notices.js";
import { go, now, shown } from "./place.js";
import { Offline, post } from "./server.js";

const isStyle = (file) => /\.json$/i.test(file.name);

// The first photo opens, and the others wait their turn. One bad file does not cost the rest.
const paint = (photos, { style, from } = {}) => act("", async () => {
  const [notes, failures, made] = [[], [], []];
  for (const photo of photos) {
    try {
      await during(`Painting ${photo?.name ?? "the sample"}…`, async () => {
        made.push(await post("runs", from, { photo, style, later: made.length > 0 }));
        if (made.length === 1) await go(made[0]);
      });
      if (made.at(-1).isFrame) notes.push(`${photo.name} is a clip, and this is its first frame. Save can paint all of it as a film.`);
    } catch (error) {
      if (error instanceof Offline) throw error;
      failures.push(sentence(error.message));
    }
  }
  if (made.length > 1) notes.push(`Painted ${made.length} photos. The others are among your pictures.`);
  const action = made.length > 1 && { label: "Show all", work: () => go({ run: null }) };
  if (failures.length + notes.length) say([...new Set(failures), ...notes].join(" "), { failure: failures.length > 0, action });
}, "run");

const wear = (style) => act(`Painting in ${style.name}…`, async () => go(await post("style", shown(), { style })));

function take(...files) {
  const [styles, photos] = [files.filter(isStyle), files.filter((file) => !isStyle(file))];
  if (styles.length > 1) return say("Give one style at a time.", { failure: true });
  if (!photos.length && now.state?.kind === "paint") return wear(styles[0]);
  paint(photos.length ? photos : [null], { style: styles[0] });
}

onFiles($("photo"), take);
onFiles($("style-file"), wear);
onFiles($("another"), (photo) => paint([photo], { from: shown() }));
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
  if ($("mask-dialog").open) previewMask(files[0]);
  else if (!document.querySelector("dialog[open]")) take(...files);
};
