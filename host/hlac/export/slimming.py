"""Preparing device source for the compiler. The source also runs as written, larger and slower."""

import ast
from functools import lru_cache
from importlib import import_module

from hlac.export import viper

# Modules whose integer constants are written into their users, and so may never reach the board.
_CONSTANTS = {
    *(f"hlac_spec.{name}" for name in ("formats", "limits", "model", "planes", "plate")),
    *(f"hlac_device.{name}" for name in ("layout", "stages")),
}


def _is_for_type_checker(node: ast.stmt) -> bool:
    if isinstance(node, ast.If):
        return ast.unparse(node.test) == "TYPE_CHECKING"
    return isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "TYPE_CHECKING"


class _Slimmer(ast.NodeTransformer):
    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        return (node.orelse or ast.Pass()) if _is_for_type_checker(node) else node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        if isinstance(node.value, ast.Tuple) and len(node.value.elts) > 1:
            # `ast.unparse` would add brackets, for which `a, b = c, d` allocates a tuple.
            node.value = ast.Name(ast.unparse(node.value)[1:-1])
        return ast.Pass() if _is_for_type_checker(node) else node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        return ast.Pass() if isinstance(node.value, ast.Constant) else node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        viper.tune(node)
        return self.generic_visit(node)


class _Folder(ast.NodeTransformer):
    """Replaces imported constants by their values, and drops the imports that only they needed."""

    def __init__(self, tree: ast.Module) -> None:
        self._values: dict[str, int] = {}
        self._folded: set[str] = set()
        for node in ast.walk(tree):
            for alias in node.names if isinstance(node, ast.ImportFrom) else ():
                assert isinstance(node, ast.ImportFrom)
                local, inner = alias.asname or alias.name, f"{node.module}.{alias.name}"
                if inner in _CONSTANTS:
                    self._values |= {f"{local}.{k}": v for k, v in _constants(inner).items()}
                elif node.module in _CONSTANTS and alias.name in _constants(node.module):
                    self._values[local] = _constants(node.module)[alias.name]

    def _fold(self, node: ast.Name | ast.Attribute) -> ast.AST:
        text = ast.unparse(node)
        if text not in self._values:
            return self.generic_visit(node)
        self._folded.add(text.partition(".")[0])
        return ast.parse(str(self._values[text]), mode="eval").body

    visit_Name = visit_Attribute = _fold

    def fold(self, tree: ast.Module) -> ast.Module:
        self.visit(tree)
        unused = self._folded - {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom):
                node.names = [a for a in node.names if (a.asname or a.name) not in unused]
        return tree


class _EmptyImports(ast.NodeTransformer):
    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        return node if node.names else ast.Pass()


def _constants(module: str) -> dict[str, int]:
    return {k: v for k, v in vars(import_module(module)).items() if k.isupper() and type(v) is int}


@lru_cache(maxsize=256)
def slim(source: str) -> str:
    """The source without docstrings, `TYPE_CHECKING` and imported constants, and with its viper
    functions tuned. MicroPython drops annotations itself."""
    tree = ast.parse(source)
    return ast.unparse(_Slimmer().visit(_EmptyImports().visit(_Folder(tree).fold(tree))))
