"""Boards on a serial port: finding, flashing, photographing through and listening to them."""

from importlib.resources import files

from hlac.export.slimming import slim


def script(name: str) -> str:
    """The text of one of `hlac_device.scripts`, to be run on a board."""
    return slim((files("hlac_device") / "scripts" / f"{name}.py").read_text("utf-8")) + "\n"
