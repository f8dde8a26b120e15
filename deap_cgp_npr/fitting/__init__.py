"""Fitting a program's constants, and the mix of its outputs, by Levenberg-Marquardt."""
