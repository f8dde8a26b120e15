"""Each file here is a paint of its name, and sets `PAINT` to a `Paint`."""
