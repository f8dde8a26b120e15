"""The page's requests. `run` and `picture` in an address say what each is about."""
