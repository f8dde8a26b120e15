"""A painting as a print, as vectors, as a time-lapse or as a film."""
