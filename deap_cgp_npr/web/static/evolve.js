// Beginning searches from the picture, and steering this run's.

import { act } from "./actions.js";
import { subject } from "./changes.js";
import { $, fillByName, make, makeSvg, mirror, onFiles, onValue, write } from "./dom.js";
import { say, sentence } from "./notices.js";
import { go, now, on, refresh } from "./place.js";
import { post, postJson } from "./server.js";
import { OBJECTIVES, stateInWords } from "./words.js";

function begin(words, fields = {}) {
  const picture = subject();
  act(words, async () => go(await post("evolve", await picture, fields)), { lane: "runs", once: !fields.like && words + location.hash });
}

$("refine").onclick = () => begin("Starting from this picture…");
$("explore").onclick = () => begin("Starting a new search…", { explore: true });
onFiles($("like"), (like) => begin(`Studying ${like.name}…`, { like, keep_colors: $("keep-colors").checked }));

const isUnderWay = ({ state }) => state === "evolving" || state === "waiting";

let lastError = null;
on("arrive", (isAnotherRun) => isAnotherRun && (lastError = null));

// In one lane, so that Go on comes after the change that was typed just before it.
$("toggle").onclick = () => {
  const [path, { run }] = [isUnderWay(now.state) ? "pause" : "go", now.place];
  act("", async () => {
    await post(path, { run });
    lastError = null;
    await refresh();
  }, { lane: "steering", once: `${path} ${run}` });
};

const steerBy = (input, change) => onValue(input, () => {
  const [given, { run }] = [change(input.valueAsNumber), now.place];
  return act("Changing the search…", () => postJson("steer", { run }, given).then(refresh), { lane: "steering" });
});
steerBy($("rate"), (rate) => ({ rate }));
steerBy($("generations"), (generations) => ({ generations }));

function sparkline(history) {
  const values = history.map(Number).filter(Number.isFinite);
  const sorted = values.toSorted((a, b) => a - b);
  // A few wild values would flatten the rest.
  const [low, high] = [sorted[0], sorted[Math.floor(0.97 * (sorted.length - 1))]];
  const height = (value) => 22 - 20 * Math.min(1, (value - low) / (high - low || 1));
  return values.map((value, index) => `${(100 * index) / Math.max(1, values.length - 1)},${height(value)}`).join(" ");
}

function makeObjective({ name }) {
  const [title, meaning] = OBJECTIVES[name] ?? [name, ""];
  const weight = make("input", { type: "number", name, min: 0, step: "any", className: "painting", ariaLabel: `Weight of ${title}` });
  return make("div", { className: "objective" },
    make("span", {}, title),
    makeSvg("svg", { viewBox: "0 0 100 24", preserveAspectRatio: "none", "aria-hidden": true }, makeSvg("polyline")),
    make("output", { ariaLive: "off" }),
    steerBy(weight, (value) => ({ weights: { [name]: value } })),
    make("small", {}, `${meaning} (${name})`),
  );
}

function drawObjective(row, { weight, value, history }) {
  row.querySelector("polyline").setAttribute("points", sparkline(history));
  write(row.querySelector("output"), value);
  mirror(row.querySelector("input"), weight ?? "");
}

export function drawEvolving(run) {
  const { state, generation, generations, search, picture, error } = run;
  write($("status"), stateInWords(run));
  Object.assign($("progress"), { max: Math.max(1, generations), value: generation, hidden: !["evolving", "elsewhere"].includes(state) });
  write($("toggle"), isUnderWay(run) ? "Pause" : generation >= generations ? "Evolve more" : "Go on");
  $("toggle").hidden = ["elsewhere", "reached"].includes(state);
  $("refine").disabled = !picture.breeds;
  write($("explore").lastChild, `Evolves a new gallery of twelve, in ${picture.medium?.toLowerCase()}.`);
  const order = Object.keys(OBJECTIVES);
  const objectives = search.objectives.toSorted((a, b) => order.indexOf(a.name) - order.indexOf(b.name));
  fillByName($("objectives"), objectives, makeObjective, drawObjective);
  mirror($("rate"), search.rate);
  mirror($("generations"), generations);
  for (const input of $("steering").querySelectorAll("input")) input.disabled = state === "elsewhere";
  write($("formulas"), picture.formulas.join("\n") || "None: this is the medium’s plain painting.");
  if (error && error !== lastError) say(`The run stopped. ${sentence(error)}`, { failure: true });
  lastError = error;
}
