"""Builds the C kernels: machine code for each core, and the host's cffi extension.

`setup.py` calls this for every install. Run it by hand after editing C in a checkout.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cffi import FFI
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

ROOT = Path(__file__).resolve().parents[1]
KERNEL = Path("device/kernel")
PROGRAMS = {"counter": (KERNEL, "hlac_run"), "plate": (KERNEL / "plate", "hlac_plate_run")}
ARM = ["-target", "thumb-freestanding-eabi", "-fropi"]
CORES = {
    "cortex-m0": [*ARM, "-mcpu=cortex_m0plus"],
    "cortex-m4": [*ARM, "-mcpu=cortex_m4+strict_align"],
    "rv32": [
        "-target",
        "riscv32-freestanding-none",
        "-mcpu=generic_rv32+m+c+relax",
        "-mcmodel=medany",
        "-mllvm",
        "-enable-machine-outliner",
    ],
}
FLAGS = ["-std=c99", "-Os", "-Wall", "-Wextra", "-Werror", "-ffreestanding", "-ffunction-sections"]
FLAGS += ["-fdata-sections", "-fomit-frame-pointer", "-fno-jump-tables", "-fno-sanitize=all"]
FLAGS += ["-fno-unroll-loops"]
# Python builds extensions with -fwrapv, which stops indexed loops from vectorising.
HOST_FLAGS = ["-O3", "-g0", "-fno-wrapv"]


def sources(folder: Path) -> list[str]:
    return sorted(path.relative_to(ROOT).as_posix() for path in (ROOT / folder).glob("*.c"))


def link(program: str, core: str, elf: Path, address: int = 0) -> bytes:
    """Compile `program` for `core` to run at `address`, and return its one section."""
    folder, entry = PROGRAMS[program]
    script = elf.with_suffix(".ld")
    script.write_text((ROOT / "tools/machine_code.ld").read_text().replace("= 0;", f"= {address};"))
    command = [sys.executable, "-m", "ziglang", "cc", *CORES[core], *FLAGS, *sources(folder)]
    command += [f"-Wl,-T,{script}", f"-Wl,-e,{entry}", "-Wl,--gc-sections", "-o", str(elf)]
    subprocess.run(command, cwd=ROOT, check=True)
    with elf.open("rb") as stream:
        image = ELFFile(stream)
        loaded = [s for s in image.iter_sections() if s["sh_flags"] & SH_FLAGS.SHF_ALLOC]
        if [s.name for s in loaded] != [".text"] or image["e_entry"] & ~1 != address:
            raise RuntimeError(f"{program} for {core} is not one block: {[s.name for s in loaded]}")
        return bytes(loaded[0].data())


def machine_code(program: str, core: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        code = link(program, core, Path(folder, "here.elf"))
        if code != link(program, core, Path(folder, "there.elf"), address=0x12344):
            raise RuntimeError(f"{program} for {core} depends on its address")
    return code


def build_machine_code(package: Path) -> None:
    """Write every program for every core into the `hlac` package at `package`."""
    folder = package / "machine_code"
    folder.mkdir(parents=True, exist_ok=True)
    jobs = [(program, core) for program in PROGRAMS for core in CORES]
    with ThreadPoolExecutor() as pool:
        built = pool.map(lambda job: machine_code(*job), jobs)
        for (program, core), code in zip(jobs, built, strict=True):
            (folder / f"{program}-{core}.bin").write_bytes(code)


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
    subprocess.run([sys.executable, "setup.py", "-q", "build_ext", "-i"], cwd=ROOT, check=True)
