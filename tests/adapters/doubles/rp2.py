"""A PIO assembler, and a state machine and DMA channel that move the simulated sensor's rows.

Rows are moved whole, as `test_pio.py` shows that the real program moves them.
"""

import uctypes
import world
from machine import Pin, sensor

POLL_US = 15


class PIO:
    SHIFT_LEFT, SHIFT_RIGHT = 0, 1


def asm_pio(**options):
    """Encodes the instructions as section 3.4 of the RP2040 datasheet gives them."""

    def assemble(function):
        code, labels = [], {}
        names = {"gpio": 0, "pins": 0, "x": 1, "y": 2, "null": 3, "osr": 7, "x_dec": 2}
        names["label"] = lambda name: labels.update({name: len(code)})
        names["wrap_target"] = lambda: labels.update({None: len(code)})
        names["jmp"] = lambda *a: code.append((a[0] << 5 if len(a) == 2 else 0, a[-1]))
        names["wait"] = lambda level, source, pin: code.append(
            0x2000 | level << 7 | source << 5 | pin
        )
        names["in_"] = lambda source, bits: code.append(0x4000 | source << 5 | bits & 31)
        names["pull"] = lambda: code.append(0x80A0)
        names["mov"] = lambda target, source: code.append(0xA000 | target << 5 | source)
        scope = function.__globals__
        saved = scope.copy()
        scope.clear()  # so a program cannot see its module's variables
        scope.update(names)
        function()
        scope.clear()
        scope.update(saved)
        opcodes = [op if isinstance(op, int) else op[0] | labels[op[1]] for op in code]
        return dict(options, opcodes=opcodes, wrap_target=labels[None])

    return assemble


class StateMachine:
    latest = None

    def __init__(self, number):
        self.request = 8 * (number // 4) + 4 + number % 4
        self.starts_ns = None
        StateMachine.latest = self

    def init(self, program, *, in_base):
        assert Pin.inputs >= {6, 7, 8, in_base.number}, "an RP2350's pads start isolated"
        self.program, self.in_base, self.queue = program, in_base.number, []
        self.starts_ns = None

    def put(self, value):
        self.queue.append(value)

    def active(self, running):
        self.starts_ns = None
        if running and sensor.sends():
            period = sensor.line_ns() * sensor.value(0x0340, 2)
            self.starts_ns = (1000 * world.now_us // period + 1) * period


class DMA:
    claimed = 0

    def __init__(self):
        DMA.claimed += 1
        self._running = False
        world.listeners.append(self._move)

    def pack_ctrl(self, *, size=2, inc_read=True, treq_sel=63, ring_sel=False, ring_size=0):
        assert size == 2 and not inc_read and ring_sel and ring_size < 16
        return treq_sel, ring_size

    def config(self, *, read, write, count, ctrl, trigger):
        assert not self._running, "a busy channel ignores a trigger"
        assert ctrl[0] == read.request and write % 4 == 0
        self._machine, self._address, self._left, self._running = read, write, count, trigger
        self._wrap = (1 << ctrl[1]) - 1 if ctrl[1] else -1
        self._rows = 0
        width, height = sensor.size()
        self._scene = world.scene("grey", width, height) or bytes(width * height)

    def _move(self):
        if not self._running or self._machine.starts_ns is None:
            return
        width, height = sensor.size()
        bits, padding = self._machine.queue
        assert bits + 1 == 8 * width
        due = (1000 * world.now_us - self._machine.starts_ns) // sensor.line_ns()
        while self._running and self._rows < due:
            assert self._rows < height, "the transfer runs into the next frame"
            row = self._scene[self._rows * width : (self._rows + 1) * width] + bytes(4 * padding)
            # Only the low bits of the address count up, wherever the buffer may lie.
            end = self._address + len(row)
            assert (end - 1) & ~self._wrap == self._address & ~self._wrap, "a row is torn"
            uctypes.bytearray_at(self._address, len(row))[:] = row
            self._address = self._address & ~self._wrap | end & self._wrap
            self._rows += 1
            self._left -= len(row) // 4
            self._running = self._left > 0

    @property
    def count(self):
        world.advance(POLL_US)
        return self._left

    def active(self, running):
        assert not running
        self._running = False

    def close(self):
        DMA.claimed -= 1
        self._running = False
