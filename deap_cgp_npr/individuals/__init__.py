"""Any individual, graph or tree: lowering it to a Program, and reading it as formulas."""
