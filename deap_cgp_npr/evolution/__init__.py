"""Selection, the archive, the search loops and their checkpoints."""
