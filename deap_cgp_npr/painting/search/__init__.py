"""Evolving a style: the kinds of genome, and what a painting is judged by."""
