import { maskBrush } from "./mask.js";
import { fillSettings } from "./settings.js";

const $ = (id) => document.getElementById(id);
const POLL_MS = 400;
const GALLERY_MS = 6000;
const PRINT_SIZE = 6000;
const MEANINGS = {
  mean: "Contrast between neighbouring pixels, against that of real paintings",
  sd: "The spread of that contrast, against that of real paintings",
  dfn: "How far that contrast is from a bell curve",
  chistq: "The palette's distance from the target's",
  lum: "Error in light and dark",
  color: "Error in colour",
  brushwork: "How far the marks are from those of the painting to be like, or of a lively plain one",
  forms: "How much less clear the shapes are than in the plain painting",
  hues: "How much less true the colours are than in the plain painting",
  weakness: "How much fainter or greyer the marks are than in the plain painting",
};

// `key` is the picture on the easel; while `following`, it is the run's best.
let view = { run: null };

function address(path, more = {}) {
  const known = view.run === null ? {} : { run: view.run, key: view.key };
  return `/api/${path}?${new URLSearchParams({ ...known, ...more })}`;
}

async function ask(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server has stopped. Start it again with cgp-npr serve, and reload.");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response.headers.get("Content-Type") === "application/json" ? response.json() : response.blob();
}

function post(url, fields = {}) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  return ask(url, { method: "POST", body });
}

function say(text) {
  Object.assign($("message"), { textContent: text, hidden: !text });
}

// Wraps what the user sets off, so that it shows as busy and its failure as a message.
const action = (work) => async (...given) => {
  say("");
  document.body.classList.add("busy");
  try {
    await work(...given);
  } catch (error) {
    say(error.message);
  } finally {
    document.body.classList.remove("busy");
  }
};

function onFile(id, work) {
  $(id).onchange = action(async () => {
    const [file] = $(id).files;
    $(id).value = "";
    if (file) await work(file);
  });
}

async function showPicture(loading, caption) {
  const asked = (view.asked = Symbol());
  const picture = await loading;
  if (view.asked !== asked) return;
  URL.revokeObjectURL($("picture").src);
  $("picture").src = $("print").href = URL.createObjectURL(picture);
  $("caption").textContent = caption;
  $("follow").hidden = view.following;
}

async function choose(key, caption) {
  view.key = key;
  $("file").href = address("file", { download: 1 });
  const print = address("picture", { size: PRINT_SIZE, download: 1 });
  const [lines] = await Promise.all([ask(address("formulas")), showPicture(ask(address("picture")), caption)]);
  if (view.key !== key) return;
  $("formulas").textContent = lines.join("\n");
  Object.assign($("print"), { href: print, textContent: "Download a 6,000 px print" });
}

function fillPictures(id, keys, noun) {
  // The buttons stay, so that a refresh does not take the keyboard's focus away.
  const buttons = $(id).children;
  while (buttons.length > keys.length) $(id).lastChild.remove();
  keys.forEach((key, index) => {
    const button = buttons[index] ?? $(id).appendChild(document.createElement("button"));
    const image = button.firstChild ?? button.appendChild(new Image());
    image.alt = `${noun} ${index + 1}`;
    const source = address("picture", { key, size: 320 });
    if (image.getAttribute("src") !== source) image.src = source;
    button.onclick = action(async () => {
      view.following = false;
      await Promise.all([choose(key, image.alt), vary()]);
      $("picture").scrollIntoView({ block: "nearest" });
    });
  });
}

async function vary() {
  const asked = view;
  const keys = await post(address("variations"));
  if (asked !== view) return;
  fillPictures("variations", keys, "Variation");
  $("variations-section").hidden = false;
}

function sparkline(history) {
  const values = history.map(Number).filter(Number.isFinite);
  const sorted = values.toSorted((a, b) => a - b);
  // A few wild values would flatten the rest.
  const [low, high] = [sorted[0], sorted[Math.floor(0.97 * (sorted.length - 1))]];
  const height = (value) => 22 - 20 * Math.min(1, (value - low) / (high - low || 1));
  return values.map((value, index) => `${(100 * index) / Math.max(1, values.length - 1)},${height(value)}`).join(" ");
}

function setUpSteering(state) {
  document.body.classList.toggle("expressions", state.kind !== "paint");
  $("file").textContent = state.kind === "paint" ? "Download the style" : "Download the expression";
  $("rate").value = state.rate;
  $("generations").value = state.generations;
  $("objectives").replaceChildren(...state.objectives.map(({ name, weight }) => {
    const row = $("objective").content.cloneNode(true);
    Object.assign(row.querySelector("th"), { textContent: name, title: MEANINGS[name] ?? "" });
    Object.assign(row.querySelector("input"), { name, value: weight, ariaLabel: `Weight of ${name}` });
    return row;
  }));
}

function showState(state) {
  if (!view.state) setUpSteering(state);
  view.state = state;
  const word = state.running ? "Evolving" : state.generation >= state.generations ? "Finished" : "Paused";
  $("status").textContent = `${word}: generation ${state.generation} of ${state.generations}`;
  Object.assign($("progress"), { max: Math.max(1, state.generations), value: state.generation });
  $("toggle").textContent = state.running ? "Pause" : "Go on";
  for (const input of $("steering").querySelectorAll("input")) input.disabled = state.running;
  state.objectives.forEach(({ value, history }, index) => {
    const row = $("objectives").rows[index];
    row.querySelector(".value").textContent = value;
    row.querySelector("polyline").setAttribute("points", sparkline(history));
  });
  if (state.error) say(state.error);
}

async function refresh() {
  const asked = view;
  const state = await ask(address("state"));
  if (asked !== view) return;
  showState(state);
  if (view.following && view.key !== state.best) await choose(state.best, "The best so far");
  const stale = view.galleryAt !== state.generation && (!state.running || Date.now() > view.galleryDue);
  if (asked !== view || !stale) return;
  Object.assign(view, { galleryAt: state.generation, galleryDue: Date.now() + GALLERY_MS });
  const keys = await ask(address("gallery"));
  if (asked === view) fillPictures("gallery", keys, "Gallery picture");
}

async function openRun() {
  const { runs, presets, settings, defaults } = await ask("/api/runs");
  const run = location.hash ? decodeURIComponent(location.hash.slice(1)) : runs[0] ?? null;
  view = { run, following: true, galleryDue: Date.now() + GALLERY_MS / 3 };
  if (!$("preset").length) {
    $("preset").append(...presets.map((name) => new Option(name)));
    fillSettings($("settings"), $("preset"), settings, defaults);
  }
  $("runs").replaceChildren(...runs.map((name) => new Option(name === "." ? "This folder" : name, name, false, name === run)));
  $("runs-label").hidden = !runs.length;
  $("welcome").hidden = run !== null;
  $("variations-section").hidden = true;
  $("gallery").replaceChildren();
  document.querySelector("main").hidden = run === null;
  if (run !== null) await refresh();
}

async function poll() {
  if (view.state) await refresh().catch((error) => say(error.message));
  setTimeout(poll, view.state?.running ? POLL_MS : 4 * POLL_MS);
}

function goTo({ run }) {
  location.hash = encodeURIComponent(run);
}

async function paint(url, fields) {
  const settings = Object.fromEntries(new FormData($("settings")));
  goTo(await post(url, { preset: $("preset").value, ...settings, ...fields }));
}

onFile("photo", (photo) => paint("/api/runs", { photo }));
$("sample").onclick = action(() => paint("/api/runs"));
$("repaint").onclick = action(() => paint(address("runs")));
document.ondragover = (event) => event.preventDefault();
document.ondrop = action(async (event) => {
  event.preventDefault();
  const [photo] = event.dataTransfer.files;
  if (photo) await paint("/api/runs", { photo });
});
$("runs").onchange = () => goTo({ run: $("runs").value });
window.onhashchange = action(openRun);

$("steering").onsubmit = action(async (event) => {
  event.preventDefault();
  if (view.state.running) return showState(await post(address("pause")));
  if ($("generations").valueAsNumber <= view.state.generation) {
    $("generations").value = view.state.generation + Math.max(100, Math.ceil(view.state.generation / 2));
  }
  const inputs = view.state.kind === "paint" ? [...$("objectives").querySelectorAll("input")] : [];
  const body = JSON.stringify({
    weights: Object.fromEntries(inputs.map((input) => [input.name, input.valueAsNumber])),
    rate: $("rate").valueAsNumber,
    generations: $("generations").valueAsNumber,
  });
  showState(await ask(address("resume"), { method: "POST", body, headers: { "Content-Type": "application/json" } }));
});

$("follow").onclick = action(() => {
  view.following = true;
  return choose(view.state.best, "The best so far");
});
$("vary").onclick = action(vary);
$("breed").onclick = action(async () => goTo(await post(address("breed"))));

async function showAside(loading, caption) {
  view.following = false;
  await showPicture(loading, caption);
  $("print").textContent = "Download this picture";
}
$("replay").onclick = action(() => showAside(ask(address("replay")), "Stroke by stroke"));
onFile("other", (photo) => showAside(post(address("try"), { photo }), `On ${photo.name}`));

const mask = maskBrush($("mask"), $("mask-photo"), $("mask-cursor"));
function paintWithMask(file) {
  $("mask-dialog").close();
  return paint(address("runs"), { mask: file });
}
$("mark").onclick = () => {
  $("mask-photo").src = address("photo");
  $("mask-dialog").showModal();
};
$("mask-use").onclick = action(async () => paintWithMask(await mask.file()));
onFile("mask-file", paintWithMask);
$("mask-clear").onclick = mask.clear;
$("mask-cancel").onclick = () => $("mask-dialog").close();

await action(openRun)();
poll();
