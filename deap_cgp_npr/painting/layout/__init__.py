"""Where strokes may go, before any program runs."""
