"""Reading pictures, and measuring them."""
