"""The host's agents on a board: programs that it sends for one job, and never installs."""
