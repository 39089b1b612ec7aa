"""The models that hlac 0.1.0 saved, and command lines as its manual gives them."""

import json
import shlex
import shutil
from pathlib import Path

from support.commands import run

FILES = Path(__file__).parents[1] / "released/files"
KINDS = sorted(path.parent.name for path in FILES.glob("*/model.hlac"))


def recorded(kind):
    """Each picture's path, with the full report that it gave."""
    reports = json.loads((FILES / kind / "reports.json").read_text())
    return {FILES / kind / name: report for name, report in reports.items()}


def copy_model(kind, name):
    shutil.copy(FILES / kind / "model.hlac", name)


def typed(line, answers=None):
    """The standard output of a command line, which has to succeed."""
    program, *arguments = shlex.split(line, comments=True)
    assert program == "hlac"
    return run(*arguments, answers=answers).stdout


def objects(line):
    return [json.loads(text) for text in typed(line).splitlines()]
