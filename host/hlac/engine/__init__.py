"""Running the kernels from this computer: natively, on emulated cores, and in MicroPython."""
