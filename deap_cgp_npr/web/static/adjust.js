// Sliders, paints and settings. Each change gives a new picture, with an address of its own.

import { change, subject } from "./changes.js";
import { $, latestOnly, make, mirror, onFiles, onValue, write } from "./dom.js";
import { showPicture } from "./easel.js";
import { complain } from "./notices.js";
import { about } from "./place.js";
import { address, post, postJson } from "./server.js";

const SETTLE_MS = 450;
const PALETTES = {
  Earth: ["#2b211b", "#6e4a2f", "#a9743c", "#7c7f52", "#d8bf94", "#f4ead5"],
  Zorn: ["#1d1b1c", "#5d6068", "#b5392a", "#c9963f", "#e0b69a", "#f5efe2"],
  Sea: ["#12263a", "#2c5871", "#5d9aa3", "#b9d3cb", "#dcb68a", "#f6f1e4"],
  Dusk: ["#221a3b", "#553a72", "#a8517c", "#e98468", "#f7c77e", "#fdf0d9"],
  Pop: ["#16161d", "#1f5fc4", "#e8352e", "#f39ab5", "#f9cf21", "#fffdf6"],
  Sepia: ["#22160e", "#5b3d26", "#a17c55", "#d5ba94", "#f7eedc"],
};

const adjust = (changes) => change("", (picture) => postJson("adjust", picture, changes));
const recolor = (fields) => change("Mixing the paints…", (picture) => post("colors", picture, fields));

// While a slider moves, the picture follows it. Only where it comes to rest is a choice.
let moving = null;
export const isSliding = () => moving !== null;

const preview = latestOnly(async (asked) => {
  if (moving !== asked) return;
  const { picture } = await postJson("adjust", await subject(), { sliders: asked.sliders });
  if (moving === asked) await showPicture(picture);
});

async function settle() {
  const asked = moving;
  if (!asked || asked.isSettled) return;
  clearTimeout(asked.timer);
  asked.isSettled = true;
  await adjust({ sliders: asked.sliders });
  if (moving === asked) moving = null;
}
addEventListener("hashchange", () => (moving = null));

function drawTrack(input) {
  const at = 50 + 50 * input.valueAsNumber;
  input.style.setProperty("--from", `${Math.min(50, at)}%`);
  input.style.setProperty("--to", `${Math.max(50, at)}%`);
}

function makeSlider({ name, label, ends }) {
  const input = make("input", { type: "range", name, min: -1, max: 1, step: 0.1, ariaLabel: `${label}, from ${ends.join(" to ")}` });
  input.oninput = () => {
    clearTimeout(moving?.timer);
    drawTrack(input);
    moving = { sliders: { ...(!moving?.isSettled && moving?.sliders), [name]: input.valueAsNumber } };
    preview(moving).catch(complain);
  };
  // Each press of an arrow key counts as coming to rest, so those are given a moment.
  input.onchange = () => moving && (moving.timer = setTimeout(settle, SETTLE_MS));
  input.onpointerup = input.onblur = settle;
  return make("label", { className: "slider" }, make("small", {}, ends[0]), label, make("small", {}, ends[1]), input);
}

function makeSetting({ name, help, limits, choices }) {
  const input = choices.length ? make("select", {}, ...choices.map((each) => new Option(each))) : make("input");
  if (limits) Object.assign(input, { type: "number", min: limits[0], max: limits[1], step: "any" });
  input.name = name;
  onValue(input, (value) => adjust({ settings: { [name]: value } }));
  return make("label", {}, name.replaceAll("_", " "), input, make("small", {}, help));
}

function makePalette(name, fields, colors = []) {
  const swatch = make("span");
  const stops = colors.map((each, place) => `${each} 0 ${(100 * (place + 1)) / colors.length}%`);
  if (colors.length) swatch.style.background = `linear-gradient(90deg, ${stops})`;
  return make("button", { name: fields.paints ?? fields.colors, onclick: () => recolor(fields) }, swatch, name);
}

export function setUpAdjusting({ sliders, settings }) {
  $("sliders").append(...sliders.map(makeSlider));
  $("settings").append(...settings.map(makeSetting));
  $("palettes").append(
    makePalette("The style’s", { colors: "own" }),
    makePalette("The photo’s", { colors: "photo" }),
    ...Object.entries(PALETTES).map(([name, colors]) => makePalette(name, { colors: "paints", paints: colors.join() }, colors)),
  );
}

$("own-paints").onsubmit = async (event) => {
  event.preventDefault();
  const paints = $("paints").value;
  // A list that is refused stays, to be mended.
  if (await recolor({ colors: "paints", paints })) $("paints").mirrored = paints;
};
// An emptied field shows the picture's paints again.
$("paints").onblur = ({ target }) => void (target.value || (target.mirrored = ""));
onFiles($("color-picture"), (file) => recolor({ colors: "picture", file }));
onFiles($("swatches"), (file) => recolor({ colors: "swatches", file }));
$("shuffle").onclick = () => adjust({ shuffle: true });
$("reset").onclick = () => adjust({ reset: true });

export function drawAdjusting({ picture }) {
  for (const input of moving ? [] : $("sliders").querySelectorAll("input")) {
    Object.assign(input, { value: picture.sliders[input.name] ?? 0, disabled: picture.sliders[input.name] === null });
    drawTrack(input);
  }
  for (const input of $("settings").querySelectorAll("input, select")) {
    const value = picture.settings[input.name];
    mirror(input, Array.isArray(value) ? value.join("; ") : value);
    input.classList.toggle("changed", picture.changed.includes(input.name));
  }
  const inUse = picture.colors === "paints" ? picture.paints.join() : picture.colors;
  const [own, photos] = [...$("palettes").children].map((each) => each.firstChild);
  own.style.backgroundImage = `url("${address("tile", about(picture.unchanged, { size: 96 }))}")`;
  photos.style.backgroundImage = `url("${address("photo", about(null, { size: 160 }))}")`;
  for (const button of $("palettes").children) button.ariaPressed = button.name === inUse;
  if (document.activeElement.form !== $("own-paints")) mirror($("paints"), picture.paints.join(", "));
  write($("mark"), picture.mask ? "Change the subject…" : "Mark the subject…");
}
