"""dllint check"""

from __future__ import annotations

import argparse
import os
import sys
from itertools import chain

from dllint.base.errors import DllintError, did_you_mean
from dllint.check import runner
from dllint.check.results import unread_result
from dllint.check.runner import UNNAMED_STDIN
from dllint.cli.common import (
    FAILED,
    FINDINGS,
    add_color_flag,
    add_plugins_flag,
    add_settings_flags,
    add_target_flags,
    complain,
    stdin_is_terminal,
    wants_color,
)
from dllint.cli.summary import RunSummary
from dllint.inputs import files
from dllint.inputs.discovery import discover
from dllint.output import FORMATS
from dllint.settings import rule_names
from dllint.settings.loading import load_settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import TextIO

    from dllint.check.fix import FixMode
    from dllint.check.results import FileResult
    from dllint.cli.baseline import BaselineMatcher
    from dllint.settings.config import Settings

_EPILOG = """rule groups (`dllint rule` lists their rules):
  verifier  what mlir-opt rejects, or crashes on
  hazard    layouts that pass mlir-opt, and later abort or give wrong code
  program   code that contradicts its own layout
  link      modules of one program that disagree, under --link or [[programs]]
  pedantic  harmless today; the only group that is off by default
  plugin    the project's own rules, under --allow-plugins

exit codes:
  0  no finding at or above --fail-on
  1  findings
  2  bad flags, settings or baseline, or a file that could not be checked"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EPILOG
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
    add_plugins_flag(parser)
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
    add(
        "--cflags",
        action="extend",
        type=_words,
        metavar="FLAGS",
        help="clang's flags for the C and C++ files of a link, such as '-Iinclude -DFAST'",
    )
    add("--baseline", metavar="FILE", help="hide the findings that this file holds")
    add("--write-baseline", metavar="FILE", help="accept today's findings into this file")
    add(
        "--stdin-filename",
        metavar="PATH",
        default=UNNAMED_STDIN,
        help="the name of standard input",
    )
    for flag, purpose in (
        ("--link", "check the files against each other too, as the modules of one program"),
        ("--sources", "in folders, check the layouts in source code and Markdown too"),
        ("--no-baseline", "show the findings that the settings' baseline hides"),
        ("--prune-baseline", "drop the baseline's entries that no longer match, and add none"),
        ("--force-exclude", "apply the exclude setting to named files too"),
        ("--exit-zero", "exit with 0 even if there are findings"),
        ("--report-expected", "check negative lit tests, and code that no test runs"),
        ("--show-skipped", "list each place that was not checked, and why, on standard error"),
        ("--statistics", "count the findings of each rule, on standard error"),
        ("--pass-through", "copy standard input to standard output, and report on standard error"),
        ("--fix", "apply the safe fixes"),
        ("--unsafe-fixes", "apply all fixes, those that guess at the intent included"),
        ("--diff", "print the fixes as a diff, and write nothing"),
    ):
        add(flag, action="store_true", help=purpose)


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _words(text: str) -> list[str]:
    import shlex

    try:
        return shlex.split(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error).lower()) from None


def run(arguments: argparse.Namespace) -> int:
    passed = _pass_through(arguments) if arguments.pass_through else None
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
        baseline=arguments.baseline,
        no_baseline=arguments.no_baseline or arguments.write_baseline is not None,
        allow_plugins=arguments.allow_plugins,
        link=arguments.link,
        cflags=arguments.cflags or (),
    )
    if arguments.cflags and not arguments.link:
        raise DllintError("only --link compiles C and C++ files, so --cflags needs it")
    settings.require_consent()
    is_linking, link_rules = arguments.link or settings.programs, rule_names.linking()
    if not (settings.rules if is_linking else settings.rules - link_rules):
        hint = "; the link rules need --link" if settings.rules else ""
        raise DllintError(f"no rule is selected, so nothing would be checked{hint}")
    if arguments.link and link_rules.isdisjoint(settings.rules):
        complain("no rule of the group link is selected; add --extend-select link", level="warning")
    reads_stdin = arguments.pass_through or arguments.stdin_filename != UNNAMED_STDIN
    named = arguments.paths or [files.STDIN if reads_stdin else os.curdir]
    paths, passed_over = discover(named, settings, force_exclude=arguments.force_exclude)
    job = runner.Job(settings, _fix_mode(arguments), arguments.stdin_filename)
    matcher = _baseline_matcher(arguments, job, paths)
    job.skips_stdin = arguments.force_exclude and settings.is_excluded(arguments.stdin_filename)
    job.passed_through = passed
    job.explicit = {arguments.stdin_filename if path == files.STDIN else path for path in named}
    results = runner.run_all(job, paths)
    if passed_over:
        results = chain(results, [unread_result("", *passed_over)])
    if matcher:
        results = matcher.watch(results)
    if arguments.output:
        _require_unread(arguments, settings, paths)
        with _open_report(arguments.output) as report:
            summary = _report(arguments, format_name, results, paths, report, job)
    else:
        # Standard output carries the fixed text of standard input.
        is_filter = job.fix_mode and not arguments.diff and files.STDIN in paths
        stream = sys.stderr if is_filter or arguments.pass_through else sys.stdout
        summary = _report(arguments, format_name, results, paths, stream, job)
    summary.summarise(
        statistics=arguments.statistics, is_diff=arguments.diff, with_sources=settings.sources
    )
    if matcher and (line := matcher.finish()):
        print(line, file=sys.stderr)
    if summary.has_failures:
        return FAILED
    failing = {"error", arguments.fail_on or settings.fail_on}
    return FINDINGS if failing & summary.severities and not arguments.exit_zero else 0


def _pass_through(arguments: argparse.Namespace) -> bytes:
    """Copy standard input to standard output, and return it."""
    from dllint.cli.pass_through import copy_input

    fault = None
    if _fix_mode(arguments):
        fault = "changes nothing, so it does not go with --fix, --unsafe-fixes or --diff"
    elif {*arguments.paths} - {files.STDIN}:
        fault = "checks standard input, so it takes no path but -"
    data = b"" if fault and stdin_is_terminal() else copy_input()
    if fault:
        raise DllintError(f"--pass-through {fault}")
    return data


def _baseline_matcher(
    arguments: argparse.Namespace, job: runner.Job, paths: list[str]
) -> BaselineMatcher | None:
    """Return what the flags ask to be done with a baseline, or None if there is no baseline."""
    settings = job.settings
    is_writing, is_pruning = arguments.write_baseline is not None, arguments.prune_baseline
    if is_pruning and (is_writing or arguments.no_baseline):
        other = "--write-baseline" if is_writing else "--no-baseline"
        raise DllintError(f"--prune-baseline does not go with {other}")
    if is_pruning and settings.baseline_path is None:
        raise DllintError("there is no baseline to prune; give --baseline, or set baseline")
    if (is_writing or is_pruning) and arguments.diff:
        flag = "--write-baseline" if is_writing else "--prune-baseline"
        raise DllintError(f"--diff writes nothing, so it does not go with {flag}")
    if not is_writing and settings.baseline_path is None:
        return None
    from dllint.cli.baseline import BaselineMatcher, BaselinePruner, BaselineWriter
    from dllint.settings.baseline import Baseline

    if settings.baseline:
        return (BaselinePruner if is_pruning else BaselineMatcher)(
            settings.baseline, job, arguments
        )
    if files.STDIN in paths and arguments.stdin_filename == UNNAMED_STDIN:
        raise DllintError("a baseline needs a name for standard input; give --stdin-filename")
    return BaselineWriter(Baseline.read(arguments.write_baseline, may_be_new=True), job, arguments)


def _report(
    arguments: argparse.Namespace,
    format_name: str,
    results: Iterator[FileResult],
    paths: list[str],
    report: TextIO,
    job: runner.Job,
) -> RunSummary:
    """Print the findings as they come, and return the summary of the run."""
    # Not over what is being typed, or over what the rest of a pipe prints.
    shares_terminal = arguments.pass_through or (files.STDIN in paths and stdin_is_terminal())
    fixes_to = (report if arguments.diff else sys.stdout).buffer
    summary = RunSummary(
        len(paths), fixes_to, shows_progress=sys.stderr.isatty() and not shares_terminal
    )
    summary.lists_skips_from = job.read_again if arguments.show_skipped else None
    results = summary.watch(results)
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


def _require_unread(arguments: argparse.Namespace, settings: Settings, paths: list[str]) -> None:
    """Refuse an `--output` that would overwrite one of the run's inputs."""
    output = arguments.output
    if os.path.exists(output) and not os.path.isfile(output):  # a device loses nothing
        return
    checked = [sys.stdin.fileno() if path == files.STDIN else path for path in paths]
    ignores = os.path.join(os.path.dirname(output), ".gitignore")
    read = [*settings.files, ignores, *filter(None, [arguments.write_baseline])]
    for what, names in (
        ("a file that is being checked", [*checked, arguments.stdin_filename]),
        ("the settings or the baseline", read),
    ):
        if _file_identity(output) in map(_file_identity, names):
            raise DllintError(f"{output}: the report would overwrite {what}")


def _file_identity(file: str | int) -> object:
    """Return what is the same for a file under every name, hard links and redirections included."""
    try:
        status = os.stat(file)
    except OSError:  # it may be about to be made
        return os.path.realpath(str(file))
    return status.st_dev, status.st_ino


def _open_report(path: str) -> TextIO:
    try:
        os.makedirs(os.path.dirname(path) or os.curdir, exist_ok=True)
        return open(path, "w", encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        raise DllintError(f"{path}: cannot write the report: {error.strerror}") from None
