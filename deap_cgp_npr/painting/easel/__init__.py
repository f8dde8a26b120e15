"""The stages before this one, joined: a photo set up for one style, and painted at any size."""
