// Changes to the picture on view. Each builds on the one before, even if that has not come back yet.

import { act } from "./actions.js";
import { say } from "./notices.js";
import { go, now, on, shown } from "./place.js";
import { post } from "./server.js";

// A visit lasts until the user goes to another picture. `latest` is the picture that its changes will give.
let visit = {};
addEventListener("hashchange", () => (visit = {}));
on("arrive", (isAnotherRun) => isAnotherRun && (visit = {}));

// What an action is about: the picture on view, with every change that was asked for so far.
export const subject = async () => visit.latest ?? shown();

async function putAside(place) {
  await post("choose", { ...place, aside: true });
  say("Your change to the earlier picture is in its History.", { action: { label: "Show it", work: () => go(place) } });
}

// `asking` is given the picture to change. Resolves to whether the change was made.
export async function change(words, asking) {
  const [mine, before] = [visit, subject()];
  const made = act(words, async () => {
    const about = await before;
    const place = { ...about, ...(await asking(about)) };
    // The next change need not wait for this one to be painted.
    if (mine === visit) go({ ...place, own: now.place.own });
    else await putAside(place);
    return place;
  }, { lane: "changes" });
  const latest = (mine.latest = made.then((place) => place ?? before));
  await latest;
  if (mine.latest === latest) mine.latest = null;
  return Boolean(await made);
}
