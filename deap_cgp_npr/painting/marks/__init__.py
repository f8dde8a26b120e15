"""What one mark is made of: its brush, its shape, its paint and the surface under it."""
