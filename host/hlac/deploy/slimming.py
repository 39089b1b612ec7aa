"""Preparing device source for the compiler. The source also runs as written, larger and slower."""

import ast
from functools import lru_cache
from importlib import import_module

from hlac.deploy import viper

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

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        return node if node.names else ast.Pass()


class Substitution(ast.NodeTransformer):
    """Writes values in place of names, which may be dotted."""

    def __init__(self, values: dict[str, int]) -> None:
        self._values = values

    def visit_Name(self, node: ast.Name | ast.Attribute) -> ast.AST:
        value = self._values.get(ast.unparse(node))
        return (
            self.generic_visit(node) if value is None else ast.parse(str(value), mode="eval").body
        )

    visit_Attribute = visit_Name


def _constants(module: str) -> dict[str, int]:
    names = vars(import_module(module)) if module in _CONSTANTS else {}
    return {name: value for name, value in names.items() if name.isupper() and type(value) is int}


def _names(tree: ast.Module) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _fold_constants(tree: ast.Module) -> None:
    """Replace imported constants by their values, and drop the names imported only for them."""
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    values: dict[str, int] = {}
    before = _names(tree)
    for node in imports:
        for alias in node.names:
            local, inner = alias.asname or alias.name, _constants(f"{node.module}.{alias.name}")
            values |= {f"{local}.{name}": value for name, value in inner.items()}
            if alias.name in (outer := _constants(str(node.module))):
                values[local] = outer[alias.name]
    Substitution(values).visit(tree)
    gone = before - _names(tree)
    for node in imports:
        node.names = [alias for alias in node.names if (alias.asname or alias.name) not in gone]


@lru_cache(maxsize=256)
def slim(source: str, tune: bool = True) -> str:
    """The source without docstrings, `TYPE_CHECKING` and imported constants, and with its viper
    functions tuned. MicroPython drops annotations itself."""
    tree = ast.parse(source)
    _fold_constants(tree)
    for node in tree.body if tune else ():
        if isinstance(node, ast.FunctionDef):
            viper.tune(node)
    return ast.unparse(_Slimmer().visit(tree))
