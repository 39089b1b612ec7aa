"""Removing from device source what only a reader or a type checker needs, to spare the heap."""

import ast
from functools import lru_cache


def _is_for_type_checker(node: ast.stmt) -> bool:
    if isinstance(node, ast.If):
        return ast.unparse(node.test) == "TYPE_CHECKING"
    return isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "TYPE_CHECKING"


class _Slimmer(ast.NodeTransformer):
    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        return (node.orelse or ast.Pass()) if _is_for_type_checker(node) else node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        return ast.Pass() if _is_for_type_checker(node) else self.generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        return ast.Pass() if isinstance(node.value, ast.Constant) else self.generic_visit(node)


@lru_cache(maxsize=256)
def slim(source: str) -> str:
    """The source without docstrings and `TYPE_CHECKING`. MicroPython drops annotations itself."""
    return ast.unparse(_Slimmer().visit(ast.parse(source)))
