"""`tradecoach health`: strategy code's health score, for a terminal, CI or a pre-commit hook."""

import json
import os
import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from healthscore.analysis.checker import check
from healthscore.analysis.limits import MAX_NOTEBOOK_BYTES, Refused
from healthscore.analysis.report import DISCLAIMER, PENALTIES, PLATFORMS, Report, label
from healthscore.analysis.sarif import sarif
from healthscore.analysis.source import Source

from .errors import CommandError
from .files import printable, say

# In a folder, the first kind is always reported. The second serves other purposes too, so its content decides.
_STRATEGIES = {".pine", ".pinescript", ".mq4", ".mq5", ".tos", ".tosts", ".thinkscript"}
_PERHAPS = {".mqh", ".cs", ".py", ".ipynb", ".ts", ".el", ".eld", ".els", ".pla", ".txt", ""}
_NOT_ENTERED = {"node_modules", "__pycache__", "site-packages", "venv"}


def run(options: Namespace) -> int:
    reports = [found for path in options.paths for found in _reports(path, options.platform)]
    if options.json:
        print(json.dumps([{"path": path, **report.as_json()} for path, report in reports], indent=1))
    elif options.sarif:
        print(json.dumps(sarif(reports), indent=1))
    else:
        for path, report in reports:
            _print(path, report)
        say(DISCLAIMER)
    if options.fail_under is None:
        return 0
    failed = [path for path, report in reports if report.score is None or report.score < options.fail_under]
    if failed:
        print(
            f"tradecoach: {len(failed)} of {len(reports)} scored under {options.fail_under} or got no score.",
            file=sys.stderr,
        )
    return 1 if failed else 0


def _reports(path: Path, platform: str | None) -> list[tuple[str, Report]]:
    if not os.path.isdir(path):
        return [(str(path), _check(path, platform))]
    found = []
    for file in _files(path):
        certain = file.suffix.lower() in _STRATEGIES
        try:
            report = _check(file, None)
        except CommandError as error:
            if certain:
                raise
            print(f"tradecoach: left out {error}", file=sys.stderr)
            continue
        if certain or report.platform:
            found.append((str(file), _check(file, platform) if platform else report))
    if not found:
        raise CommandError(printable(f"{path}: This folder holds no strategy code."))
    return found


def _files(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise CommandError(printable(f"{error.filename}: {error.strerror}"))

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _NOT_ENTERED)
        for file in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if file.suffix.lower() in _STRATEGIES | _PERHAPS and file.is_file():
                yield file


def _check(path: Path, platform: str | None) -> Report:
    try:
        if str(path) == "-":
            return check(Source(sys.stdin.buffer.read(MAX_NOTEBOOK_BYTES + 1)), platform)
        with path.open("rb") as file:
            return check(Source(file.read(MAX_NOTEBOOK_BYTES + 1), path.name), platform)
    except OSError as error:
        raise CommandError(printable(f"{path}: {error.strerror}")) from None
    except Refused as refusal:
        raise CommandError(printable(f"{path}: {refusal}")) from None


def _print(path: str, report: Report) -> None:
    if report.score is None:
        say(f"{path}: no score. {report.reason}")
        say()
        return
    arithmetic = " ".join(["100", *(f"- {PENALTIES[finding.severity]}" for finding in report.findings)])
    verdict = label(report.score, True) if report.verified else "not Verified"
    workings = f" ({arithmetic})" if report.findings else ""
    say(f"{path}: {PLATFORMS[report.platform or '']}, score {report.score}{workings}, {verdict}")
    lines = report.listing.split("\n")
    for finding in report.findings:
        explained = ""
        for place in finding.places:
            say(f"  {path}:{place.line}:{place.column}: {finding.severity} {finding.rule}")
            say(f"    | {lines[place.line - 1].strip()[:160]}")
            for line in textwrap.wrap(f"{place.message} Fix: {place.fix}", 100) if place.message != explained else ():
                say(f"    {line}")
            explained = place.message
    if report.skipped_lines:
        say(f"  Lines that could not be read, and were not checked: {', '.join(map(str, report.skipped_lines))}")
    for message, numbers in report.not_judged:
        say(f"  Not judged (line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}): {message}")
    for note in report.notes:
        say(f"  {note}")
    say()
