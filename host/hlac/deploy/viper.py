"""The optimisations that MicroPython's viper compiler does not make.

A call between viper functions boxes every argument and costs as much as a short row, only two
locals live in registers, and a comparison takes several instructions.
"""

import ast
import copy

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

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        call = node.value
        if not isinstance(call, ast.Call) or ast.unparse(call.func) not in self._stages:
            return node
        stage = self._stages[ast.unparse(call.func)]
        if [n for n in ast.walk(stage) if isinstance(n, ast.Return)] != stage.body[-1:]:
            return node
        stage = copy.deepcopy(stage)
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
        return bindings + stage.body[:-1]


def inline(module: ast.Module) -> None:
    """Inline where one viper function calls another as a statement, if that returns only at its
    end. A function must be defined before those that call it."""
    functions = [node for node in module.body if isinstance(node, ast.FunctionDef)]
    stages = {function.name: function for function in functions if _is_viper(function)}
    for function in stages.values():
        _Inliner(stages).visit(function)


class _PlainStores(ast.NodeTransformer):
    """`pointer[k] += x` compiles to three times the code of `pointer[k] = pointer[k] + x`."""

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        value = ast.BinOp(copy.deepcopy(node.target), node.op, node.value)
        return ast.copy_location(ast.Assign([node.target], value), node)


def _cheap_test(test: ast.expr) -> ast.expr:
    """A condition with `a ^ b`, which is one instruction, in place of `a != b` and its opposite."""
    match test:
        case ast.BoolOp(joiner, values):
            return ast.BoolOp(joiner, [_cheap_test(value) for value in values])
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as operator], [right]):
            is_zero = isinstance(right, ast.Constant) and right.value == 0
            difference = left if is_zero else ast.BinOp(left, ast.BitXor(), right)
            return ast.UnaryOp(ast.Not(), difference) if type(operator) is ast.Eq else difference
    return test


def tune(function: ast.FunctionDef) -> None:
    """Make stores and tests cheap, and give viper's registers to the locals annotated `R1`, `R2`.

    Those belong to a function's first two locals, and parameters come first. So those parameters,
    which must be `int`, are moved aside, and the annotated locals take their names.
    """
    if not _is_viper(function):
        return
    _PlainStores().visit(function)
    for node in ast.walk(function):
        if isinstance(node, ast.If | ast.IfExp | ast.While):
            node.test = _cheap_test(node.test)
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
