"""Running `hlac` commands in this process."""

import json

from click.testing import CliRunner

from hlac.cli import main


def run(*arguments, status=0, answers=None):
    """An exception that would show as a traceback fails the test."""
    result = CliRunner().invoke(main, list(map(str, arguments)), answers, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def records(*arguments, status=0):
    lines = run(*arguments, "--json", status=status).stdout.splitlines()
    return [json.loads(line) for line in lines]


def refusal(*arguments, status=1):
    result = run(*arguments, status=status)
    assert result.stdout == ""
    return result.stderr
