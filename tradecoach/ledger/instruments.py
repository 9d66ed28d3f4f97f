"""What can be traded. The constructors give each instrument one spelling, whatever the broker's."""

import re
from datetime import date
from decimal import Decimal
from enum import StrEnum
from functools import lru_cache
from operator import attrgetter
from unicodedata import normalize

from msgspec import Struct, structs

from .money import ONE, plain


class Asset(StrEnum):
    SHARE = "share"
    OPTION = "option"
    FUTURE = "future"
    FUTURE_OPTION = "future_option"
    FOREX = "forex"
    CFD = "cfd"
    CRYPTO = "crypto"


SHARE, OPTION = Asset.SHARE, Asset.OPTION  # quicker to reach than through the enum
CALL, PUT = "C", "P"

# Option roots that are not their underlying's ticker.
_ROOTS = {"SPXW": "SPX", "SPXQ": "SPX", "NDXP": "NDX", "RUTW": "RUT", "VIXW": "VIX", "BRKB": "BRK.B", "BFB": "BF.B"}
_ADJUSTED_ROOT = re.compile(r"[A-Z]+[1-689]")
_INDEXES = frozenset({"SPX", "XSP", "NDX", "XND", "NQX", "RUT", "MRUT", "VIX", "DJX", "OEX", "XEO", "NANOS"})


class Instrument(Struct, frozen=True, cache_hash=True, gc=False):
    symbol: str
    underlying: str
    asset: Asset
    currency: str
    multiplier: Decimal = ONE
    right: str = ""
    strike: Decimal | None = None
    expiry: date | None = None
    # What positions are kept by. The multiplier is left out: brokers may quote one contract differently.
    key: str = ""  # always made from the others

    def __post_init__(self) -> None:
        structs.force_setattr(self, "key", f"{self.symbol}|{self.asset!s}|{self.currency}")

    @property
    def is_option(self) -> bool:
        return bool(self.right)

    @property
    def settles_in_cash(self) -> bool:
        return self.asset is Asset.OPTION and self.underlying in _INDEXES

    @property
    def is_adjusted(self) -> bool:
        """A corporate action has given the option's root a digit. A 7 marks a mini instead."""
        return self.asset is OPTION and bool(_ADJUSTED_ROOT.fullmatch(self.symbol[:-15]))

    def was_adjusted_from(self, other: "Instrument") -> bool:
        """Whether this, as XYZ1, can be the option that was opened as XYZ."""
        terms = attrgetter("asset", "underlying", "expiry", "right", "strike", "multiplier")
        return self.is_adjusted and not other.is_adjusted and terms(self) == terms(other)

    @property
    def term(self) -> str:
        """Equal for options that expire together, also where only the exchange's series code is known."""
        return _iso(self.expiry) if self.expiry else self.symbol.rpartition(" ")[0]

    @property
    def label(self) -> str:
        """The name a trader would say."""
        if self.strike is None:
            return self.symbol
        right = "call" if self.right == CALL else "put"
        when = _spoken(self.expiry) if self.expiry else self.term.rpartition(" ")[2]
        return f"{self.underlying} {when} {plain(self.strike)} {right}"


_iso = lru_cache(maxsize=4096)(date.isoformat)


@lru_cache(maxsize=4096)
def _spoken(expiry: date) -> str:
    return f"{expiry.day} {expiry:%b %Y}"


@lru_cache(maxsize=4096)
def _six_digits(expiry: date) -> str:
    return f"{expiry:%y%m%d}"


@lru_cache(maxsize=4096)
def _eight_digits(strike: Decimal) -> str:
    return f"{int(strike * 1000):08d}"


def ticker(text: str) -> str:
    """Upper case, with a share class after a dot: `brk b` and `BRK/B` are `BRK.B`."""
    letters = " ".join(normalize("NFKC", text).replace("\u200b", "").upper().split())
    return re.sub(r"^([A-Z]+)[ /-]([A-Z])$", r"\1.\2", letters.rstrip(".") or letters)


def share(symbol: str, currency: str) -> Instrument:
    return Instrument(ticker(symbol), ticker(symbol), Asset.SHARE, currency)


def option(
    root: str, expiry: date, right: str, strike: Decimal, currency: str, multiplier: Decimal | None = None
) -> Instrument:
    """An option under its unpadded OCC symbol. A digit ends an adjusted root, and a 7 a mini's."""
    root, underlying, size = _option_root(root)
    symbol = f"{root}{_six_digits(expiry)}{right}{_eight_digits(strike)}"
    return Instrument(symbol, underlying, OPTION, currency, multiplier or size, right, strike, expiry)


@lru_cache(maxsize=4096)
def _option_root(written: str) -> tuple[str, str, Decimal]:
    root = re.sub(r"[ ./$^-]", "", written.upper())
    stem = re.sub(r"(?<=[A-Z])\d$", "", root)
    return root, _ROOTS.get(stem, stem), Decimal(1 if root == "NANOS" else 10 if root == f"{stem}7" else 100)


def future(root: str, contract: str, currency: str, multiplier: Decimal) -> Instrument:
    """`contract` is a month code and a two-digit year, or empty for a continuous contract."""
    return Instrument(f"/{root}{contract}", root, Asset.FUTURE, currency, multiplier)


def future_option(
    root: str, term: date | str, right: str, strike: Decimal, currency: str, multiplier: Decimal
) -> Instrument:
    """`term` is the expiry date, or the exchange's series code where the date is not given."""
    expiry = term if isinstance(term, date) else None
    when = _six_digits(expiry) if expiry else term
    symbol = f"/{root} {when} {right}{plain(strike)}"
    return Instrument(symbol, root, Asset.FUTURE_OPTION, currency, multiplier, right, strike, expiry)
