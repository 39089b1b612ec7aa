"""Training a locator: a small network on the grid of cells, whose peaks are the objects."""
