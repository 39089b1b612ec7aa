"""`python -m hlac`."""

from hlac.cli import main

main(prog_name="hlac")
