// Doing what the user sets off. Each action is done, waits its turn, or is refused in words.

import { during, hush, refuse, whileWaiting } from "./notices.js";

const lastInLane = new Map();
const underWay = new Map();

async function perform(words, work, before) {
  if (before) await whileWaiting(before);
  try {
    return await (words ? during(words, work) : work());
  } catch (error) {
    refuse(error);
  }
}

// Resolves to what the work returns, or to undefined if it was refused. Actions of one `lane` are done in
// the order given. While an action that is named `once` is under way, asking for it again adds nothing.
export function act(words, work, { lane, once } = {}) {
  if (underWay.has(once)) return underWay.get(once);
  hush();
  const done = perform(words, work, lastInLane.get(lane)).finally(() => {
    underWay.delete(once);
    if (lastInLane.get(lane) === done) lastInLane.delete(lane);
  });
  if (lane) lastInLane.set(lane, done);
  if (once) underWay.set(once, done);
  return done;
}

// The second half of a double click is not meant for whatever the first half brought under the pointer.
let clicked = null;
addEventListener("click", (event) => {
  const control = event.target.closest("a, button");
  if (event.detail === 1) clicked = control;
  if (event.detail < 2 || !control || control === clicked) return;
  event.preventDefault();
  event.stopPropagation();
}, true);
