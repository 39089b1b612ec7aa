"""The viper kernel on CPython, under the rules of a 32-bit board, with every access checked.

Real MicroPython on a PC has 64-bit words and forgives unaligned and stray accesses. Here integers
wrap at 32 bits, buffers lie on both sides of address 2**31, and it is an error to access memory
unaligned or outside a buffer, to shift by 32 or more, or to pass on an integer that would allocate.
"""

import ast
from types import SimpleNamespace

from hlac.deploy.slimming import slim

_SPAN = 24  # bits of address for each buffer
_PAGES = 0x20, 0xC0, 0x7F, 0x80, 0x3F, 0x90, 0x40, 0xFE


def _wrap(value):
    return (value + 0x80000000 & 0xFFFFFFFF) - 0x80000000


def _count(bits):
    assert 0 <= bits < 32, f"a shift by {bits}"
    return bits


def _small(value):
    assert not isinstance(value, int) or -(1 << 30) <= value < 1 << 30, f"{value:#x} allocates"
    return value


def _call(name, node):
    return ast.Call(ast.Name(name, ast.Load()), [node], [])


class _Narrowed(ast.NodeTransformer):
    def visit_AugAssign(self, node):
        target = ast.parse(ast.unparse(node.target), mode="eval").body
        return self.visit(ast.Assign([node.target], ast.BinOp(target, node.op, node.value)))

    def visit_BinOp(self, node):
        self.generic_visit(node)
        if isinstance(node.op, ast.LShift | ast.RShift):
            node.right = _call("_count", node.right)
        return _call("_wrap", node)


class Viper32:
    """A kernel, `run(state, operation, data, rows)`, from the source that a bundle compiles."""

    def __init__(self, source):
        self._buffers = {}
        tree = ast.parse(slim(source))
        for node in tree.body:
            if isinstance(node, ast.FunctionDef) and node.decorator_list:
                _Narrowed().visit(node)
        names = {f"ptr{8 * size}": self._pointer_type(size) for size in (1, 2, 4)}
        names |= {"_wrap": _wrap, "_count": _count, "uint": lambda value: value & 0xFFFFFFFF}
        names |= {"const": int, "micropython": SimpleNamespace(viper=self._viper)}
        exec(compile(ast.fix_missing_locations(tree), "kernel", "exec"), names)
        self._run = names["run"]

    def __call__(self, state, operation, data, rows):
        self._buffers.clear()
        return self._run(state, operation, data, rows)

    def _address(self, buffer):
        for page in _PAGES:
            held = self._buffers.setdefault(page, (buffer, memoryview(buffer).cast("B")))
            if held[0] is buffer:
                return _wrap(page << _SPAN)
        raise AssertionError("too many buffers")

    def _pointer_type(self, size):
        buffers, address_of = self._buffers, self._address

        class Pointer:
            def __init__(self, target):
                is_address = isinstance(target, int) or hasattr(target, "address")
                self.address = int(target) if is_address else address_of(target)

            def __int__(self):
                return self.address

            def _bytes(self, index):
                page, at = divmod(self.address + size * index & 0xFFFFFFFF, 1 << _SPAN)
                assert not at % size, "unaligned access"
                assert page in buffers and at + size <= len(buffers[page][1]), (
                    "access out of bounds"
                )
                return buffers[page][1][at : at + size]

            def __getitem__(self, index):
                return int.from_bytes(self._bytes(index), "little", signed=size == 4)

            def __setitem__(self, index, value):
                self._bytes(index)[:] = (value % (1 << 8 * size)).to_bytes(size, "little")

        return Pointer

    def _viper(self, function):
        kinds = [kind for name, kind in function.__annotations__.items() if name != "return"]

        def call(*arguments):
            typed = (kind(_small(value)) for kind, value in zip(kinds, arguments, strict=True))
            return _small(function(*typed))

        return call
