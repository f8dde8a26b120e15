"""The painter. A photo passes through its folders in the order that `docs/code.md` shows."""
