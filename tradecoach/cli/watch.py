"""`tradecoach watch`: upload each export that appears or changes in a folder."""

import argparse
import hashlib
import json
import os
import re
import sys
import time
from collections.abc import Iterator
from fnmatch import fnmatch
from getpass import getpass
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from .errors import CommandError
from .uploading import Rejected, Server, Unavailable

# A folder of downloads has private PDFs and archives too, so those are uploaded only if --match names them.
EXPORTS = [f"*.{end}" for end in ("csv", "tsv", "txt", "xlsx", "xls", "xml", "json", "htm", "html", "ofx", "qfx")]
MAX_BYTES = 50 * 2**20
LOOKS_WITHOUT_A_LAST_NEWLINE = 6
MAX_WAIT = 60  # seconds, for a server that is down


def run(options: argparse.Namespace) -> int:
    if not options.folder.is_dir():
        raise CommandError(f"{options.folder} is not a folder.")
    with Server(options.url, _token(options.token)) as server:
        watcher, failures = None, 0
        while True:
            try:
                watcher = watcher or Watcher(options, server)
                if watcher.look() and options.once:
                    return int(watcher.needs_attention)
                failures = 0
            except Unavailable as error:
                if options.once:
                    raise CommandError(str(error)) from None
                if not failures:
                    _say(f"{error} Trying again until it answers.")
                failures += 1
            time.sleep(max(options.interval, min(options.interval * failures, MAX_WAIT)))


def _token(given: str) -> str:
    token = given or os.environ.get("TRADECOACH_TOKEN") or (getpass("API token: ") if sys.stdin.isatty() else "")
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise CommandError("Give an API token in TRADECOACH_TOKEN or with --token. Make one under Settings.")
    return token.strip()


def _say(text: str) -> None:
    print("".join(filter(str.isprintable, text)), flush=True)


class Watcher:
    def __init__(self, options: argparse.Namespace, server: Server) -> None:
        self._options, self._server = options, server
        account = server.account(options.account)
        self._account = account["id"]
        name = hashlib.sha256(f"{server.url} {self._account} {options.folder.resolve()}".encode()).hexdigest()[:24]
        home = os.environ.get("TRADECOACH_HOME")
        self._path = (Path(home) if home else user_state_path("tradecoach")) / "watch" / f"{name}.json"
        self._sent = self._load()  # by the digest of each file's content: its name, and its import until that ends
        self._looks: dict[tuple[Path, int, int], int] = {}  # how often each version of a file was seen
        self._handled: set[tuple[Path, int, int]] = set()
        self._reported: set[str] = set()
        self.needs_attention = False
        _say(f"Watching {options.folder} for the account “{account['name']}”.")

    def look(self) -> bool:
        """Whether every file is dealt with."""
        self._looks = {version: self._looks.get(version, 0) + 1 for version in sorted(self._versions(), key=_age)}
        self._handled &= self._looks.keys()
        for version, looks in self._looks.items():
            if version not in self._handled and looks > 1 and self._upload(version, looks):
                self._handled.add(version)
        return self._report() and self._handled == self._looks.keys()

    def _versions(self) -> Iterator[tuple[Path, int, int]]:
        try:
            paths = list(self._options.folder.iterdir())
        except OSError as error:
            raise Unavailable(f"{self._options.folder} cannot be read: {error.strerror}.") from None
        for path in paths:
            name = path.name.lower()
            is_export = any(fnmatch(name, pattern.lower()) for pattern in self._options.match or EXPORTS)
            if is_export and not name.startswith((".", "~$")) and (version := _version(path)):
                yield version

    def _upload(self, version: tuple[Path, int, int], looks: int) -> bool:
        """False if the file may still be being written."""
        path, size, _ = version
        if size > MAX_BYTES:
            return self._give_up(f"{path.name}: it is larger than {MAX_BYTES // 2**20} MB. Export a shorter period.")
        try:
            data = path.read_bytes()
        except OSError as error:  # Windows locks a file that is being written
            if self._options.once:
                return self._give_up(f"{path.name}: it cannot be read: {error.strerror}.")
            if looks == LOOKS_WITHOUT_A_LAST_NEWLINE:
                _say(f"{path.name}: it cannot be read yet: {error.strerror}.")
            return False
        digest = hashlib.sha256(data).hexdigest()
        if digest in self._sent:
            return True
        # A row that is cut short can still be read, with a wrong figure.
        may_be_cut = path.suffix.lower() in (".csv", ".tsv", ".txt") and not data.rstrip(b"\0").endswith((b"\n", b"\r"))
        if _version(path) != version or (may_be_cut and looks <= LOOKS_WITHOUT_A_LAST_NEWLINE):
            return False
        try:
            number = self._server.upload(self._account, path.name, data, self._options.timezone)
        except Rejected as error:
            return self._give_up(f"{path.name}: {error}")
        self._sent[digest] = {"name": path.name, "import": number}
        self._save()
        return True

    def _give_up(self, message: str) -> bool:
        _say(message)
        self.needs_attention = True
        return True

    def _report(self) -> bool:
        """Tell what became of the imports, and whether all have ended. One in review is told of at each start."""
        ended = True
        for digest, sent in self._sent.items():
            if sent["import"] is None or digest in self._reported:
                continue
            shown = self._server.import_(sent["import"]) or {"status": "removed"}
            status, link = shown["status"], f"{self._server.url}/imports/{sent['import']}/"
            if status in ("queued", "running"):
                ended = False
                continue
            if status == "done":
                fills = "fill" if shown["added"] == 1 else "fills"
                _say(f"{sent['name']}: {shown['added']} {fills} added, {shown['duplicates']} already known.")
            elif status != "removed":
                outcome = "waits for your review" if status == "review" else "was not imported"
                self._give_up(f"{sent['name']}: it {outcome} at {link} {shown['message']}".strip())
            self._reported.add(digest)
            if status != "review":
                sent["import"] = None
                self._save()
        return ended

    def _load(self) -> dict[str, dict[str, Any]]:
        try:
            return dict(json.loads(self._path.read_text()))
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, TypeError):
            raise CommandError(f"{self._path} cannot be read. Delete it, and every file is uploaded again.") from None

    def _save(self) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            draft = self._path.with_suffix(f".{os.getpid()}")
            draft.write_text(json.dumps(self._sent))
            draft.replace(self._path)
        except OSError as error:
            raise CommandError(f"{self._path} cannot be written: {error.strerror}.") from None


def _version(path: Path) -> tuple[Path, int, int] | None:
    """None unless it is a file with something in it. A browser makes an empty one before it downloads."""
    try:
        found = path.stat()
    except OSError:
        return None
    return (path, found.st_size, found.st_mtime_ns) if found.st_size and path.is_file() else None


def _age(version: tuple[Path, int, int]) -> tuple[int, Path]:
    return version[2], version[0]
