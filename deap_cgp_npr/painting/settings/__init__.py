"""What a painting is asked to be: its settings, and the presets that give them."""
