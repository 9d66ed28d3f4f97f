"""The commands and their flags."""

import argparse
import re
from datetime import date
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from healthscore.analysis.report import PLATFORMS
from tradecoach import __version__


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise argparse.ArgumentTypeError(f"{name!r} is not a time zone such as America/New_York") from None


def _multiplier(text: str) -> tuple[str, Decimal]:
    found = re.fullmatch(r"/?([^=]+)=(\d{1,9}(?:\.\d{1,9})?)", text.upper())
    if found is None or not Decimal(found[2]):
        raise argparse.ArgumentTypeError(f"{text!r} is not a root and a number above zero, such as 6S=125000")
    return found[1], Decimal(found[2])


def _column(text: str) -> tuple[str, str]:
    from tradecoach.statements.mapping.words import FIELDS  # the other commands start faster without the readers

    field, _, header = text.partition("=")
    if field not in FIELDS or not header:
        raise argparse.ArgumentTypeError(f"{text!r} is not FIELD=HEADER, with one of the fields {', '.join(FIELDS)}")
    return field, header


def _word(text: str) -> tuple[str, str]:
    word, _, meant = text.rpartition("=")
    if not (word and meant):
        raise argparse.ArgumentTypeError(f"{text!r} is not WORD=MEANING, such as Koop=buy or Dividend=skip")
    return word, meant.lower()


def _day(text: str) -> date:
    if not re.fullmatch(r"(19|20)\d\d-\d\d-\d\d", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a date such as 2025-03-31")
    return date.fromisoformat(text)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _server(text: str) -> str:
    if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[\w./-]*)?", text, re.ASCII):
        raise argparse.ArgumentTypeError(f"{text!r} is not an address such as https://coach.example.org")
    return text.rstrip("/")


def _seconds(text: str) -> float:
    if not re.fullmatch(r"\d{1,5}(\.\d+)?", text) or not float(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above zero")
    return float(text)


def _score(text: str) -> int:
    if not text.isdecimal() or int(text) > 100:
        raise argparse.ArgumentTypeError(f"{text!r} is not a score from 0 to 100")
    return int(text)


def _minutes(text: str) -> int:
    from tradecoach.backtests.arithmetic.comparison import MAX_TOLERANCE

    if not text.isdecimal() or int(text) > MAX_TOLERANCE:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of minutes from 0 to {MAX_TOLERANCE}")
    return int(text)


def parser() -> argparse.ArgumentParser:
    reading = argparse.ArgumentParser(add_help=False)
    reading.add_argument("--json", action="store_true", help="print JSON")
    reading.add_argument(
        "--timezone",
        type=_zone,
        default=ZoneInfo("UTC"),
        metavar="ZONE",
        help="of times without an offset (default: UTC)",
    )
    reading.add_argument("--date-order", choices=["dmy", "mdy", "ymd"], default="", help="for dates such as 03/04/24")
    reading.add_argument("--decimal", choices=["point", "comma"], default="", help="for numbers such as 1.234")
    reading.add_argument(
        "--short-sales", choices=["yes", "no"], default="", help="whether an assigned call left the account short"
    )
    reading.add_argument("--day", type=date.fromisoformat, metavar="YYYY-MM-DD", help="of a file with times alone")
    reading.add_argument(
        "--multiplier",
        type=_multiplier,
        action="append",
        default=[],
        metavar="ROOT=N",
        help="of a future, a CFD or a lot whose size is not known",
    )

    reading.add_argument(
        "--column", type=_column, action="append", default=[], metavar="FIELD=HEADER", help="of an unknown table"
    )
    reading.add_argument(
        "--word", type=_word, action="append", default=[], metavar="WORD=MEANING", help="in its side or status column"
    )
    reading.add_argument("--ignore-column", action="append", default=[], metavar="HEADER", help="not even as costs")

    merging = argparse.ArgumentParser(add_help=False)
    merging.add_argument(
        "--prefer", type=Path, action="append", default=[], metavar="FILE", help="the right one of two that disagree"
    )
    merging.add_argument(
        "--overlap", choices=["same", "different"], default="", help="for equal fills some hours apart in two files"
    )
    merging.add_argument(
        "--keep-both", action="store_true", help="fills on which two files disagree are separate fills"
    )

    root = argparse.ArgumentParser(prog="tradecoach", description="Tells traders the truth about their trading.")
    root.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    serve = commands.add_parser("serve", help="serve the web application")
    serve.add_argument("--host", default="127.0.0.1")
    serve.add_argument("--port", type=_port, default=8000, help="default: 8000; 0 picks a free one")

    worker = commands.add_parser("worker", help="run a worker of a Redis deployment")
    worker.add_argument("--queues", default="", help="comma-separated (default: all)")
    worker.add_argument("--concurrency", type=int, default=2)
    commands.add_parser("beat", help="run the scheduler of a Redis deployment")

    read = commands.add_parser("read", parents=[reading], help="show how a statement is read")
    read.add_argument("file", type=Path, metavar="FILE")

    audit = commands.add_parser("audit", parents=[reading, merging], help="score statements as one book")
    audit.add_argument("files", type=Path, nargs="+", metavar="FILE")
    audit.add_argument("--paper", action="store_true", help="they are paper trades: add the Live-Readiness Score")
    audit.add_argument("--prices", type=Path, metavar="DIR", help="daily or intraday bars, one SYMBOL.csv a symbol")
    audit.add_argument("--trades", action="store_true", help="list the closed trades, with MAE and MFE from --prices")
    audit.add_argument("--chance", action="store_true", help="add how often chance alone gave the same patterns")
    audit.add_argument(
        "--rule", action="append", default=[], metavar="NAME=VALUE", help="count the trades that broke this rule"
    )
    audit.add_argument("--find-rules", action="store_true", help="search for rules that stand out from luck")
    audit.add_argument("--plan", metavar="FILE|PRESET", help="follow a prop firm's plan, such as topstep-combine-50k")
    audit.add_argument("--plan-from", type=_day, metavar="DATE", help="the attempt's first trading day")
    audit.add_argument("--plan-account", metavar="NAME", help="the attempt's account, if the files have several")
    audit.add_argument("--replay", action="store_true", help="start the plan on each past day, at three sizes")
    audit.add_argument("--currency", type=str.upper, metavar="C", help="default: the one with most closed trades")
    audit.add_argument(
        "--skip-unreadable",
        action="store_true",
        help="give figures even if rows cannot be read, or most disagree with their own amounts",
    )

    compare = commands.add_parser(
        "compare", parents=[reading, merging], help="set a backtest's trades against live ones"
    )
    compare.add_argument("backtest", type=Path, metavar="BACKTEST")
    compare.add_argument("live", type=Path, metavar="LIVE", help="a statement, or a zip of several")
    compare.add_argument(
        "--tolerance", type=_minutes, default=15, metavar="MINUTES", help="between two entries that match (default: 15)"
    )
    compare.add_argument("--backtest-timezone", type=_zone, metavar="ZONE", help="default: that of --timezone")
    compare.add_argument("--symbol", default="", help="the live symbol that a backtest of one symbol stands for")
    compare.add_argument("--strategy", default="", metavar="NAME", help="in a freqtrade result that has several")
    compare.add_argument("--currency", type=str.upper, metavar="C", help="default: the one with most live trades")
    compare.add_argument("--skip-unreadable", action="store_true", help="leave out live rows that cannot be read")

    health = commands.add_parser("health", help="check strategy code")
    health.add_argument("paths", type=Path, nargs="+", metavar="PATH", help="a file, a folder, or - for standard input")
    health.add_argument("--platform", choices=PLATFORMS, help="default: recognised from the code")
    output = health.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print JSON")
    output.add_argument("--sarif", action="store_true", help="print SARIF 2.1.0")
    health.add_argument(
        "--fail-under", type=_score, metavar="N", help="exit with 1 if a file scores less, or not at all"
    )

    watch = commands.add_parser("watch", help="upload each new or changed export in a folder to a server")
    watch.add_argument("folder", type=Path, metavar="FOLDER")
    watch.add_argument("--url", type=_server, required=True, help="of the TradeCoach server")
    watch.add_argument("--token", default="", help="an API token (default: $TRADECOACH_TOKEN, or it is asked for)")
    watch.add_argument("--account", default="", metavar="NAME|ID", help="needed if you have several")
    watch.add_argument("--match", action="append", default=[], metavar="PATTERN", help="only these, such as 'Fills*'")
    watch.add_argument("--timezone", type=_zone, metavar="ZONE", help="of times without an offset")
    watch.add_argument("--interval", type=_seconds, default=5.0, metavar="SECONDS", help="between looks (default: 5)")
    watch.add_argument("--once", action="store_true", help="upload what is there, and exit with 1 if any needs you")

    adduser = commands.add_parser("adduser", help="add a user")
    adduser.add_argument("email", metavar="EMAIL")
    adduser.add_argument("--admin", action="store_true", help="with access to /admin/")
    adduser.add_argument("--token", action="store_true", help="ask for no password, and print only an API token")

    for name, does in {"backup": "save the whole installation to a zip file", "restore": "load a backup"}.items():
        commands.add_parser(name, help=does).add_argument("file", type=Path, metavar="FILE")

    commands.add_parser("manage", help="run one of Django's management commands")
    return root
