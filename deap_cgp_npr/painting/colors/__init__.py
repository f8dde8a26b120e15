"""The photo in a style's colours: palettes, recolouring, grading and the ground."""
