"""The parts that this kernel holds. The bundler sets them for the model, and then drops every
branch that a test of `HELD` rules out, and every function that only such branches call."""

from hlac_device.layout import ALL_PARTS

HELD = ALL_PARTS
