"""From sites and a program to a list of marks."""
