// The plain words for what the server names.

export function stateInWords({ state, generation, generations, error }) {
  const progress = `${generation} of ${generations}`;
  return {
    evolving: `Evolving: ${progress}`,
    waiting: "Waiting for its turn to evolve",
    saving: "Saving the results…",
    paused: `${error ? "Stopped by an error" : "Paused"} at ${progress}`,
    finished: `Finished: ${generation} generations`,
    reached: `Reached its goal at generation ${generation}`,
    elsewhere: `Evolving in a terminal: ${progress}`,
    damaged: "Damaged",
  }[state];
}

export const OBJECTIVES = {
  brushwork: ["Brushwork", "How far the marks are from those aimed at: the chosen look’s, a painting’s, or lively ones."],
  lum: ["Light and dark", "How far they are from the photo’s."],
  color: ["Colour", "How far each place’s colour is from the photo’s."],
  chistq: ["Mix of colours", "How far the shares of the colours are from the photo’s."],
  dfn: ["Natural contrasts", "How far the small contrasts are from a bell curve, which real paintings follow."],
  mean: ["Amount of contrast", "How far the usual small contrast is from that of real paintings."],
  sd: ["Variety of contrast", "How far its spread is from that of real paintings."],
  forms: ["Clear shapes", "How much less clear they are than in the plain painting."],
  hues: ["True hues", "How much less true they are than in the plain painting."],
  weakness: ["Strong marks", "How much fainter or greyer they are than in the plain painting."],
  ssim: ["Structure", "The likeness of fine structure to the target’s."],
  nima: ["Beauty", "As a neural network rates it. This needs its weights."],
  rmse: ["Likeness", "How far each pixel is from the target’s."],
};
