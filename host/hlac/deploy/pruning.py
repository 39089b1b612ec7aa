"""Dropping from a linked module the code that one model cannot reach."""

import ast
from collections.abc import Iterator


def _truth(node: ast.expr) -> bool | None:
    return bool(node.value) if isinstance(node, ast.Constant) else None


class _Decided(ast.NodeTransformer):
    """Settles conditions of the form `constant & constant [and ...]`."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.BinOp(ast.Constant(int(left)), ast.BitAnd(), ast.Constant(int(right))):
                return ast.Constant(left & right)
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        self.generic_visit(node)
        first, *rest = node.values
        if isinstance(node.op, ast.Or) or _truth(first) is None:
            return node
        if not _truth(first):
            return first
        return ast.BoolOp(node.op, rest) if len(rest) > 1 else rest[0]

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        if _truth(node.test) is None:
            node.body = node.body or [ast.Pass()]
            return node
        return node.body if _truth(node.test) else node.orelse


def drop_dead_branches(module: ast.Module) -> None:
    _Decided().visit(module)


def _names_used(node: ast.AST) -> Iterator[str]:
    """MicroPython does not evaluate annotations, so names in them are not needed."""
    if isinstance(node, ast.Name):
        yield node.id
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from _names_used(child)


def _names_defined(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    names = (name for name in ast.walk(node) if isinstance(name, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def keep_only(module: ast.Module, entry: str) -> None:
    """Drop the definitions and imports that the one named `entry` does not use, however deeply."""
    needed = {entry}
    kept: set[ast.stmt] = set()
    while found := [n for n in module.body if n not in kept and _names_defined(n) & needed]:
        kept.update(found)
        needed.update(name for node in found for name in _names_used(node))
    for node in module.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [alias for alias in node.names if (alias.asname or alias.name) in needed]
            if node.names:
                kept.add(node)
    module.body = [node for node in module.body if node in kept]
