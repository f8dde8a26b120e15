"""The local page for watching and steering runs."""
