"""The `cgp-npr` command. Heavy modules are imported inside commands, so that --help is instant."""
