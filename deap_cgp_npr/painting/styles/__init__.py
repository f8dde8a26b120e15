"""Style files, and those that come with the package."""
