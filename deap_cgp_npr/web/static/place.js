// The page's address says what it shows: `#RUN/PICTURE`, with `/own` for a variation's own variations.
// With no picture it follows the run's best, and with no run it is the library.

import { ask } from "./server.js";

function read() {
  const [run, picture, own] = location.hash.slice(1).split("/").map(decodeURIComponent);
  return { run: run || null, picture: picture || null, own: own === "own" };
}

// `state` is the server's last word on the run at `place`.
export const now = { place: read(), state: null };

export const link = ({ run = now.place.run, picture, own }) =>
  "#" + [run, picture, own && "own"].filter(Boolean).map(encodeURIComponent).join("/");

// What an action is about: the picture that was chosen, or else the one on view.
export const shown = () => ({ run: now.place.run, picture: now.place.picture ?? now.state.picture.key });

export const about = (picture, more) => ({ run: now.place.run, picture, edition: now.state.edition, ...more });

const listeners = { arrive: [], state: [], trouble: [] };
export const on = (event, listener) => listeners[event].push(listener);
const tell = (event, ...given) => Promise.all(listeners[event].map((each) => each(...given)));

let asked = 0;
let drawn = 0;

export async function refresh() {
  const [place, number] = [now.place, ++asked];
  const answer = await ask(place.run ? "state" : "runs", place).catch((error) => error);
  if (place !== now.place || number < drawn) return;
  drawn = number;
  if (answer instanceof Error) return tell("trouble", answer);
  now.state = answer;
  await tell("state", answer);
}

export async function arrive() {
  const before = now.place;
  now.place = read();
  const isAnotherRun = now.place.run !== before.run || !now.state;
  if (isAnotherRun) now.state = null;
  await tell("arrive", isAnotherRun);
}
addEventListener("hashchange", arrive);

export async function go(place, { replace = false } = {}) {
  const hash = link(place);
  history[replace || hash === location.hash ? "replaceState" : "pushState"](null, "", hash);
  await arrive();
}
