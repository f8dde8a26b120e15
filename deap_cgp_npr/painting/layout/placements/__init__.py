"""Each file here is a placement of its name, and sets `PLACEMENT` to a `Placement`."""
