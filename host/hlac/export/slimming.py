"""Preparing device source for the compiler. The source also runs as written, larger and slower."""

import ast
from functools import lru_cache

_REGISTERS = "R1", "R2"


def _is_for_type_checker(node: ast.stmt) -> bool:
    if isinstance(node, ast.If):
        return ast.unparse(node.test) == "TYPE_CHECKING"
    return isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "TYPE_CHECKING"


def _give_registers(function: ast.FunctionDef) -> None:
    """Viper keeps only a function's first two locals in registers, and parameters come first. So
    those are moved aside, and the locals annotated `R1` and `R2` are renamed to take their places.
    A local has one type, so the first two parameters must be `int`.
    """
    homes = {
        ast.unparse(node.target): ast.unparse(node.annotation)
        for node in ast.walk(function)
        if isinstance(node, ast.AnnAssign) and ast.unparse(node.annotation) in _REGISTERS
    }
    if not homes:
        return
    for node in ast.walk(function):
        if isinstance(node, ast.Name):
            node.id = homes.get(node.id, node.id)
    for parameter, register in zip(function.args.args[:2], _REGISTERS, strict=True):
        function.body[:0] = ast.parse(f"{parameter.arg} = {register}").body
        parameter.arg = register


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
        return ast.Pass() if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        _give_registers(node)
        return self.generic_visit(node)


@lru_cache(maxsize=256)
def slim(source: str) -> str:
    """The source without docstrings and `TYPE_CHECKING`. MicroPython drops annotations itself."""
    return ast.unparse(_Slimmer().visit(ast.parse(source)))
