"""From marks to pixels, on the CPU and on a card."""
