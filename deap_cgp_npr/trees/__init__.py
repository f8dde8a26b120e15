"""Baeta's ways of making and varying `gp.PrimitiveTree`s, and TensorGP's text for them."""
