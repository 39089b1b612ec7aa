"""`hlac capture`: labelled pictures from a board's own camera."""
