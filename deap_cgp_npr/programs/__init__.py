"""Programs: the one form to which graphs and trees are lowered."""
