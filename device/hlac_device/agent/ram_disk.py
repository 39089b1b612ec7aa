"""Lets compiled modules be imported from memory, so that the board's flash is left alone."""

import io
import sys

import vfs


class RamDisk:
    """Each file can be opened once, and then takes no more room."""

    def __init__(self) -> None:
        self.files: "dict[str, bytes]" = {}
        self._folders = {"/"}

    def add(self, path: str, data: bytes) -> None:
        self.files[path] = data
        while path := path.rpartition("/")[0]:
            self._folders.add(path)

    def mount(self, readonly: bool, mkfs: bool) -> None:
        pass

    def stat(self, path: str) -> "tuple[int, ...]":
        if path not in self.files and path not in self._folders:
            raise OSError(2)
        return (0x8000 if path in self.files else 0x4000,) + (0,) * 9

    def open(self, path: str, mode: str) -> io.BytesIO:
        return io.BytesIO(self.files.pop(path))


ram_disk = RamDisk()
vfs.mount(ram_disk, "/hlac_ram")
sys.path.insert(0, "/hlac_ram")
# The owner's boot.py may have imported the installed ones.
for _name in [name for name in sys.modules if name.startswith("hlac_")]:
    del sys.modules[_name]
