"""The tracker's tuned values are in one place for each stage, and its public calls describe their arguments."""

import ast
import re
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).parents[2]
MODULES = {
    str(path.relative_to(ROOT)): ast.parse(path.read_text(encoding="utf-8"))
    for folder in ("tracking", "pipeline")
    for path in sorted((ROOT / folder).rglob("*.py"))
}
PARAMETER_CLASSES = [
    node
    for module in MODULES.values()
    for node in module.body
    if isinstance(node, ast.ClassDef) and node.name.endswith("Parameters")
]


def test_each_parameter_is_one_number_and_says_where_it_came_from():
    faults = [
        f"{stage.name}.{field.target.id}"
        for stage in PARAMETER_CLASSES
        for field, after in pairwise([*stage.body, ast.Pass()])
        if isinstance(field, ast.AnnAssign)
        and not (
            ast.unparse(field.annotation) in ("int", "float")
            and isinstance(after, ast.Expr)
            and re.search(r"\b(Chosen|Fitted|Derived)\b", after.value.value)
        )
    ]
    assert len(PARAMETER_CLASSES) > 30 and not faults


def test_each_parameter_is_used():
    read = {node.attr for module in MODULES.values() for node in ast.walk(module) if isinstance(node, ast.Attribute)}
    fields = {each.target.id for stage in PARAMETER_CLASSES for each in stage.body if isinstance(each, ast.AnnAssign)}
    assert fields - read == set()


def public_calls(module):
    """Yield each public function, method and constructor, with the docstring that should describe it."""
    for node in module.body:
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            yield node, ast.get_docstring(node)
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
            for method in (each for each in node.body if isinstance(each, ast.FunctionDef)):
                if method.name == "__init__" or not method.name.startswith("_"):
                    yield method, ast.get_docstring(node if method.name == "__init__" else method)


def test_each_public_call_names_its_arguments():
    faults = [
        f"{name}: {call.name}({argument.arg})"
        for name, module in MODULES.items()
        for call, text in public_calls(module)
        for argument in ast.walk(call.args)
        if isinstance(argument, ast.arg) and argument.arg not in ("self", "cls")
        if not re.search(rf"``{argument.arg}``|^ +{argument.arg}: ", text or "", re.MULTILINE)
    ]
    assert not faults
