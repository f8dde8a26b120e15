"""The painter: brushes, the stroke plan, laying paint, objectives, presets and style files."""
