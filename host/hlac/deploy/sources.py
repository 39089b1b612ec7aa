"""Device modules as text, for a board to execute or to hold as source."""

from importlib.resources import files

from hlac.deploy.slimming import slim


def device_source(path: str) -> str:
    """The text of a module such as `hlac_spec/errors`, less what a board does not need."""
    package, _, name = path.partition("/")
    return slim(files(package).joinpath(f"{name}.py").read_text("utf-8")) + "\n"


def script(name: str) -> str:
    """The text of one of `hlac_device.agent`, to be run on a board."""
    return device_source(f"hlac_device/agent/{name}")
