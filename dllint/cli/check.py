"""dllint check"""

from __future__ import annotations

import argparse
import os
import sys

from dllint.base.errors import DllintError, did_you_mean
from dllint.check import runner
from dllint.cli.common import (
    FAILED,
    FINDINGS,
    add_color_flag,
    add_settings_flags,
    add_target_flags,
    wants_color,
)
from dllint.cli.summary import RunSummary
from dllint.inputs import files
from dllint.inputs.discovery import discover
from dllint.output import FORMATS
from dllint.settings.config import load_settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO

    from dllint.check.fix import FixMode


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        metavar="PATH",
        help="files, folders, or - for standard input (default: .)",
    )
    add("--format", choices=FORMATS, help="default: $DLLINT_FORMAT, else full")
    add("--output", metavar="FILE", help="write the report here")
    add_color_flag(parser)
    add_settings_flags(parser)
    add_target_flags(parser)
    for flag, purpose in (
        ("--select", "run only these rules and groups"),
        ("--extend-select", "run these too"),
        ("--ignore", "do not run these"),
    ):
        add(flag, action="extend", type=_names, metavar="RULE,...", help=purpose)
    add(
        "--fail-on",
        choices=("warning", "error"),
        help="the least severity that fails (default: warning)",
    )
    add("--stdin-filename", metavar="PATH", default="<stdin>", help="the name of standard input")
    for flag, purpose in (
        ("--sources", "in folders, check the layouts in source code and Markdown too"),
        ("--force-exclude", "apply the exclude setting to named files too"),
        ("--exit-zero", "exit with 0 even if there are findings"),
        ("--report-expected", "check negative lit tests, and code that no test runs"),
        ("--statistics", "count the findings of each rule, on standard error"),
        ("--fix", "apply the safe fixes"),
        ("--unsafe-fixes", "apply all fixes, those that guess at the intent included"),
        ("--diff", "print the fixes as a diff, and write nothing"),
    ):
        add(flag, action="store_true", help=purpose)


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def run(arguments: argparse.Namespace) -> int:
    format_name = arguments.format or os.environ.get("DLLINT_FORMAT") or "full"
    if format_name not in FORMATS:
        raise DllintError(
            f"unknown DLLINT_FORMAT {format_name!r}{did_you_mean(format_name, [*FORMATS])}"
        )
    settings = load_settings(
        arguments.config,
        mlir_version=arguments.mlir_version,
        select=arguments.select,
        extend_select=arguments.extend_select or (),
        ignore=arguments.ignore or (),
        report_expected=arguments.report_expected,
        target=arguments.target,
        expect_layout=arguments.expect_layout,
        sources=arguments.sources,
    )
    named = arguments.paths or [files.STDIN if arguments.stdin_filename != "<stdin>" else os.curdir]
    paths = discover(named, settings, force_exclude=arguments.force_exclude)
    job = runner.Job(settings, _fix_mode(arguments), arguments.stdin_filename)
    job.skips_stdin = arguments.force_exclude and settings.is_excluded(arguments.stdin_filename)
    if arguments.output:
        with _open_report(arguments.output, paths) as report:
            summary = _check(arguments, format_name, job, paths, report)
    else:
        # Standard output carries the fixed text of standard input.
        is_filter = job.fix_mode and not arguments.diff and files.STDIN in paths
        summary = _check(
            arguments, format_name, job, paths, sys.stderr if is_filter else sys.stdout
        )
    summary.summarise(statistics=arguments.statistics, is_diff=arguments.diff)
    if summary.has_failures:
        return FAILED
    failing = {"error", arguments.fail_on or settings.fail_on}
    return FINDINGS if failing & summary.severities and not arguments.exit_zero else 0


def _check(
    arguments: argparse.Namespace,
    format_name: str,
    job: runner.Job,
    paths: list[str],
    report: TextIO,
) -> RunSummary:
    summary = RunSummary(len(paths), (report if arguments.diff else sys.stdout).buffer)
    results = summary.watch(runner.run_all(job, paths))
    if arguments.diff:
        for _ in results:  # the summary prints each diff
            pass
    else:
        render = __import__(f"dllint.output.{format_name}", fromlist=["render"]).render
        report.writelines(render(results, wants_color(arguments.color, report)))
    return summary


def _fix_mode(arguments: argparse.Namespace) -> FixMode | None:
    if not (arguments.fix or arguments.unsafe_fixes or arguments.diff):
        return None
    from dllint.check.fix import FixMode

    return FixMode(unsafe=arguments.unsafe_fixes, diff_only=arguments.diff)


def _open_report(path: str, inputs: list[str]) -> TextIO:
    if os.path.realpath(path) in map(os.path.realpath, inputs):
        raise DllintError(f"{path}: the report would overwrite a file that is being checked")
    try:
        os.makedirs(os.path.dirname(path) or os.curdir, exist_ok=True)
        return open(path, "w", encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        raise DllintError(f"{path}: cannot write the report: {error.strerror}") from None
