// Brushing a mask over the photo, by pointer or by keyboard. On the canvas, the subject is what is opaque.

import { act } from "./actions.js";
import { change, subject } from "./changes.js";
import { $, guardLeaving, make, onFiles } from "./dom.js";
import { say } from "./notices.js";
import { now } from "./place.js";
import { address, ask, blobAt, post, submit } from "./server.js";

const SIZE = 1000;
const TINT = [242, 178, 99];
const KEY_STEP = 0.04;
const UNDO_STEPS = 30;
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const canvas = $("mask");
const pen = canvas.getContext("2d", { willReadFrequently: true });
const pixels = () => pen.getImageData(0, 0, canvas.width, canvas.height);
const breadth = () => ($("brush-size").valueAsNumber / 100) * Math.max(canvas.width, canvas.height);
let at = [0.5, 0.5];
let earlier = [];
// Marks that are not in use yet, by the run and the mask that they began from.
const drafts = new Map();
let draftName = null;
let isEdited = false;
guardLeaving(() => isEdited || drafts.size > 0);

function remember(steps = [...earlier, pixels()]) {
  earlier = steps.slice(-UNDO_STEPS);
  isEdited ||= earlier.length > 0;
  $("mask-undo").ariaDisabled = !earlier.length;
}

function undo() {
  if (earlier.length) pen.putImageData(earlier.at(-1), 0, 0);
  remember(earlier.slice(0, -1));
}

function moveTo(point, drawing) {
  if (drawing) {
    pen.save();
    const globalCompositeOperation = $("eraser").checked ? "destination-out" : "source-over";
    Object.assign(pen, { strokeStyle: `rgb(${TINT})`, lineCap: "round", lineWidth: breadth(), globalCompositeOperation });
    pen.beginPath();
    pen.moveTo(at[0] * canvas.width, at[1] * canvas.height);
    // A line of no length would draw nothing.
    pen.lineTo(point[0] * canvas.width + 0.1, point[1] * canvas.height);
    pen.stroke();
    pen.restore();
  }
  at = point;
  Object.assign($("mask-cursor").style, { left: `${100 * at[0]}%`, top: `${100 * at[1]}%`, width: `${(100 * breadth()) / canvas.width}%` });
}

const under = (event) => [event.offsetX / canvas.clientWidth, event.offsetY / canvas.clientHeight];
canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  remember();
  at = under(event);
  moveTo(at, true);
};
canvas.onpointermove = (event) => moveTo(under(event), canvas.hasPointerCapture(event.pointerId));
canvas.onkeydown = (event) => {
  const [move, isDab] = [MOVES[event.key] ?? [0, 0], event.key === " "];
  if (!isDab && !MOVES[event.key]) return;
  event.preventDefault();
  if (isDab) remember();
  moveTo(at.map((value, axis) => Math.min(1, Math.max(0, value + KEY_STEP * move[axis]))), isDab);
};
$("mask-dialog").onkeydown = ({ key, ctrlKey, metaKey }) => void (key === "z" && (ctrlKey || metaKey) && undo());
$("mask-undo").onclick = undo;
$("mask-clear").onclick = () => {
  remember();
  pen.clearRect(0, 0, canvas.width, canvas.height);
};

async function showGrey(blob) {
  pen.drawImage(await createImageBitmap(blob), 0, 0, canvas.width, canvas.height);
  const image = pixels();
  for (let first = 0; first < image.data.length; first += 4) image.data.set([...TINT, image.data[first]], first);
  pen.putImageData(image, 0, 0);
}

// Returns null if nothing is marked.
function asGrey() {
  const [image, grey] = [pixels(), make("canvas", { width: canvas.width, height: canvas.height })];
  const { data } = image;
  let most = 0;
  for (let first = 0; first < data.length; first += 4) {
    most = Math.max(most, data[first + 3]);
    data.fill(data[first + 3], first, first + 3)[first + 3] = 255;
  }
  grey.getContext("2d").putImageData(image, 0, 0);
  return most ? new Promise((resolve) => grey.toBlob(resolve)) : null;
}

export const previewMask = (mask) => act("Reading the mask…", async () => {
  const grey = await (await submit("mask-preview", {}, { mask })).blob();
  remember();
  await showGrey(grey);
});
onFiles($("mask-file"), previewMask);

$("mark").onclick = () => act("", async () => {
  const about = await subject();
  const { edition, picture } = await ask("state", about);
  const photo = Object.assign($("mask-photo"), { src: address("photo", { run: about.run, edition, size: SIZE }) });
  const [grey] = await Promise.all([blobAt(address("mask", { ...about, edition })), photo.decode()]);
  Object.assign(canvas, { width: photo.naturalWidth, height: photo.naturalHeight });
  await showGrey(grey);
  if (about.run !== now.place.run) return;
  draftName = `${about.run}/${picture.mask}`;
  const steps = drafts.get(draftName) ?? [pixels()];
  isEdited = drafts.delete(draftName);
  pen.putImageData(steps.at(-1), 0, 0);
  remember(steps.slice(0, -1));
  moveTo([0.5, 0.5], false);
  $("mask-dialog").showModal();
}, { once: "mask" });

// Returns what forgets the draft.
function keepDraft() {
  const name = draftName;
  drafts.set(name, [...earlier, pixels()]);
  isEdited = false;
  return () => drafts.delete(name);
}

$("mask-dialog").onclose = () => {
  if (!isEdited || $("mask-dialog").open) return;
  say("Your marks are kept, but not in use yet.", { action: { label: "Discard", work: keepDraft() } });
};
// The next picture may be of another photo.
addEventListener("hashchange", () => $("mask-dialog").close());

$("mask-use").onclick = () => {
  const [grey, forget] = [asGrey(), keepDraft()];
  $("mask-dialog").close();
  change("Marking the subject…", async (about) => {
    const place = await post("mask", about, { mask: await grey });
    forget();
    return place;
  });
};
