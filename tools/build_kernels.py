"""Builds the C kernels: machine code for each core, and the host's cffi extension.

`setup.py` calls this for every install. Run it by hand after editing C or the state's layout in a
checkout; it then writes `hlac_layout.h` first.

A program's machine code is kept as a core and a block for each optional part, with a list of the
calls between them. `hlac.engine.machine_code` joins the blocks that a model needs.
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from string import Template
from typing import Any

from cffi import FFI
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection

from hlac_device.layout import PARTS

ROOT = Path(__file__).resolve().parents[1]
KERNEL = Path("device/kernel")
PROGRAMS = {"counter": (KERNEL, "hlac_run"), "plate": (KERNEL / "plate", "hlac_plate_run")}
ZIG = [sys.executable, "-m", "ziglang"]
TARGETS = {
    "cortex-m0": ["-target", "thumb-freestanding-eabi", "-mcpu=cortex_m0plus"],
    "cortex-m4": ["-target", "thumb-freestanding-eabi", "-mcpu=cortex_m4+strict_align"],
    "rv32": ["-target", "riscv32-freestanding-none", "-mcpu=generic_rv32+m+c+relax"],
}
CORES = {
    "cortex-m0": [*TARGETS["cortex-m0"], "-fropi"],
    "cortex-m4": [*TARGETS["cortex-m4"], "-fropi"],
    "rv32": [*TARGETS["rv32"], "-mcmodel=medany", "-mllvm", "-enable-machine-outliner"],
}
FLAGS = ["-std=c99", "-Os", "-Wall", "-Wextra", "-Werror", "-ffreestanding", "-ffunction-sections"]
FLAGS += ["-fdata-sections", "-fomit-frame-pointer", "-fno-jump-tables", "-fno-sanitize=all"]
FLAGS += ["-fno-unroll-loops"]
LINK_FLAGS = ["-OReleaseSmall", "-fno-strip", "--gc-sections", "--emit-relocs"]
# The relocations of four-byte calls and jumps: Thumb's BL and B.W, and RISC-V's JAL.
CALLS = {"EM_ARM": (10, 30), "EM_RISCV": (17,)}
# The bits of those instructions that are not the distance.
CALL_OPCODES = {"EM_ARM": 0xD000F800, "EM_RISCV": 0x00000FFF}
# Python builds extensions with -fwrapv, which stops indexed loops from vectorising.
HOST_FLAGS = ["-O3", "-g0", "-fno-wrapv"]


def sources(folder: Path) -> list[str]:
    return sorted(path.relative_to(ROOT).as_posix() for path in (ROOT / folder).glob("*.c"))


def linker_script(spacing: int) -> str:
    """Blocks lie far apart, so that the linker shortens no call from one to another."""
    parts = [
        f"    .{name} {spacing * place} : {{ *(.*.hlac_{name}_*) }}"
        for place, name in enumerate(PARTS, 1)
    ]
    template = Template((ROOT / "tools/machine_code.ld").read_text())
    return template.substitute(parts="\n".join(parts), address=spacing * (len(PARTS) + 1))


def read_blocks(image: Any) -> dict[str, Any]:
    """Each block's code, the calls between blocks, and where the core says which parts it has."""
    sections = list(image.iter_sections())
    loaded = {s.name[1:]: s for s in sections if s["sh_flags"] & SH_FLAGS.SHF_ALLOC}
    if loaded.keys() - {"core", *PARTS} or image["e_entry"] & ~1 != loaded["core"]["sh_addr"]:
        raise RuntimeError(f"the machine code has stray sections: {list(loaded)}")

    def place(address: int) -> tuple[str, int]:
        for name, section in loaded.items():
            if 0 <= address - section["sh_addr"] < section["sh_size"]:
                return name, address - section["sh_addr"]
        raise RuntimeError(f"the machine code refers to {address:#x}, outside itself")

    symbols = image.get_section_by_name(".symtab")
    calls = []
    for table in sections:
        if isinstance(table, RelocationSection) and sections[table["sh_info"]].name[1:] in loaded:
            for entry in table.iter_relocations():
                if entry["r_info_type"] in CALLS[image["e_machine"]]:
                    caller = place(entry["r_offset"])
                    callee = place(symbols.get_symbol(entry["r_info_sym"])["st_value"] & ~1)
                    if caller[0] != callee[0]:
                        calls.append((*caller, *callee))
    blocks = {name: bytearray(section.data()) for name, section in loaded.items()}
    for block, at, _, _ in calls:
        instruction = int.from_bytes(blocks[block][at : at + 4], "little")
        instruction &= CALL_OPCODES[image["e_machine"]]
        blocks[block][at : at + 4] = instruction.to_bytes(4, "little")
    held = symbols.get_symbol_by_name("hlac_held_parts")
    return {
        "blocks": {name: code.hex() for name, code in blocks.items()},
        "calls": calls,
        "parts_at": place(held[0]["st_value"])[1] if held else None,
    }


def link(compiled: Path, entry: str, core: str, spacing: int) -> dict[str, Any]:
    """Link an object file with its blocks `spacing` bytes apart."""
    script, elf = compiled.with_suffix(".ld"), compiled.with_suffix(".elf")
    script.write_text(linker_script(spacing))
    command = [*ZIG, "build-exe", *TARGETS[core], *LINK_FLAGS, str(compiled), f"-T{script}"]
    subprocess.run([*command, f"-fentry={entry}", f"-femit-bin={elf}"], cwd=elf.parent, check=True)
    with elf.open("rb") as stream:
        return read_blocks(ELFFile(stream))


def machine_code(program: str, core: str) -> dict[str, Any]:
    source_folder, entry = PROGRAMS[program]
    with tempfile.TemporaryDirectory() as folder:
        compiled = Path(folder, "program.o")
        command = [*ZIG, "cc", *CORES[core], *FLAGS, "-c", *sources(source_folder)]
        subprocess.run([*command, "-o", str(compiled)], cwd=ROOT, check=True)
        code = link(compiled, entry, core, 0x8000)
        if code != link(compiled, entry, core, 0x9344):
            raise RuntimeError(f"{program} for {core} depends on where its blocks lie")
    return code


def build_machine_code(package: Path) -> None:
    """Write every program for every core into the `hlac` package at `package`."""
    folder = package / "machine_code"
    folder.mkdir(parents=True, exist_ok=True)
    jobs = [(program, core) for program in PROGRAMS for core in CORES]
    with ThreadPoolExecutor() as pool:
        built = pool.map(lambda job: machine_code(*job), jobs)
        for (program, core), code in zip(jobs, built, strict=True):
            (folder / f"{program}-{core}.json").write_text(json.dumps(code))


def host_extension() -> FFI:
    header = """
        typedef int32_t hlac_entry(int32_t *, int32_t, const uint8_t *, int32_t);
        int32_t hlac_best_build(void);
        hlac_entry *hlac_build(int32_t);
        int32_t hlac_plate_run(int32_t *, int32_t, const uint8_t *, int32_t);
    """
    builder = FFI()
    builder.cdef(header)
    builder.set_source(
        "hlac._kernel",
        "#include <stdint.h>\n" + header,
        sources=sources(KERNEL / "host") + sources(KERNEL / "plate"),
        depends=[path.relative_to(ROOT).as_posix() for path in (ROOT / KERNEL).rglob("*.[ch]")],
        extra_compile_args=["/O2", "/std:c11"] if os.name == "nt" else HOST_FLAGS,
    )
    return builder


if __name__ == "__main__":
    from kernel_header import write_header

    write_header()
    subprocess.run([sys.executable, "setup.py", "-q", "build_ext", "-i"], cwd=ROOT, check=True)
