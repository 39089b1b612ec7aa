"""The optimisations that MicroPython's viper compiler does not make.

A call between viper functions boxes every argument and costs as much as a short row, and only
two locals live in registers. The source is right without any of this.
"""

import ast
import copy
from collections import Counter

_REGISTERS = "R1", "R2"


def _is_viper(node: ast.AST) -> bool:
    decorators = node.decorator_list if isinstance(node, ast.FunctionDef) else []
    return "micropython.viper" in map(ast.unparse, decorators)


def _rename(function: ast.FunctionDef, names: dict[str, str]) -> None:
    for node in ast.walk(function):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)


class _Inliner(ast.NodeTransformer):
    """Replaces a statement `stage(...)` by the stage's body, which takes over the registers."""

    def __init__(self, stages: dict[str, ast.FunctionDef]) -> None:
        self._stages = stages
        self.inlined: set[ast.stmt] = set()

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        call = node.value
        if not isinstance(call, ast.Call) or ast.unparse(call.func) not in self._stages:
            return node
        stage = self._stages[ast.unparse(call.func)]
        if [n for n in ast.walk(stage) if isinstance(n, ast.Return)] != stage.body[-1:]:
            return node
        names = [n for n in ast.walk(stage) if isinstance(n, ast.Name)]
        assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        renamed = {name: f"{stage.name}_{name}" for name in assigned}
        bindings = []
        for parameter, value in zip(stage.args.args, call.args, strict=True):
            # A variable that the caller passes under its own name is simply shared.
            if parameter.arg in assigned or ast.unparse(value) != parameter.arg:
                name = renamed[parameter.arg] = f"{stage.name}_{parameter.arg}"
                cast = ast.unparse(parameter.annotation or ast.Name(""))
                bindings += ast.parse(f"{name} = {cast}({ast.unparse(value)})").body
        _rename(stage, renamed)
        self.inlined.add(stage)
        return bindings + stage.body[:-1]


def inline(module: ast.Module) -> None:
    """Inline each viper function that is used once, by another, and returns only at its end."""
    uses = Counter(node.id for node in ast.walk(module) if isinstance(node, ast.Name))
    functions = [node for node in module.body if isinstance(node, ast.FunctionDef)]
    inliner = _Inliner({f.name: f for f in functions if _is_viper(f) and uses[f.name] == 1})
    for function in filter(_is_viper, functions):
        inliner.visit(function)
    module.body = [node for node in module.body if node not in inliner.inlined]


class _PlainStores(ast.NodeTransformer):
    """`pointer[k] += x` compiles to three times the code of `pointer[k] = pointer[k] + x`."""

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        value = ast.BinOp(copy.deepcopy(node.target), node.op, node.value)
        return ast.copy_location(ast.Assign([node.target], value), node)


def tune(function: ast.FunctionDef) -> None:
    """Give viper's two registers to the locals annotated `R1` and `R2`.

    They belong to a function's first two locals, and parameters come first. So those parameters,
    which must be `int`, are moved aside, and the annotated locals take their names.
    """
    if not _is_viper(function):
        return
    _PlainStores().visit(function)
    homes = {
        ast.unparse(node.target): ast.unparse(node.annotation)
        for node in ast.walk(function)
        if isinstance(node, ast.AnnAssign) and ast.unparse(node.annotation) in _REGISTERS
    }
    if homes.keys() - _REGISTERS:
        _rename(function, homes)
        for parameter, register in zip(function.args.args[:2], _REGISTERS, strict=True):
            function.body[:0] = ast.parse(f"{parameter.arg} = {register}").body
            parameter.arg = register
