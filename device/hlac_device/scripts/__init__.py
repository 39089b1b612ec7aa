"""Programs that the host sends to a board as source text."""
