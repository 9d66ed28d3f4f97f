"""Futures and their options, as platforms and data feeds spell them."""

import re
from datetime import date
from decimal import Decimal

from tradecoach.ledger.futures import CONTRACTS, MONTH_CODES

from .date_order import MONTHS
from .suffixes import FUTURES_EXCHANGES, bare_future

# CQG's roots, which ProjectX and others take over.
_FEED_ROOTS = {
    "EP": "ES", "ENQ": "NQ", "CLE": "CL", "MCLE": "MCL", "NQM": "QM", "NGE": "NG", "NQG": "QG", "RBE": "RB",
    "HOE": "HO", "GCE": "GC", "SIE": "SI", "CPE": "HG", "PLE": "PL", "EU6": "6E", "BP6": "6B", "JY6": "6J",
    "DA6": "6A", "CA6": "6C", "SF6": "6S", "NE6": "6N", "MX6": "6M", "USA": "ZB", "TYA": "ZN", "FVA": "ZF",
    "TUA": "ZT", "ULA": "UB", "TNA": "TN", "ZCE": "ZC", "ZSE": "ZS", "ZWA": "ZW", "ZLE": "ZL", "ZME": "ZM",
    "GLE": "LE", "GMET": "MET", "GMCD": "MCD", "EEU": "E7", "EJY": "J7", "MQO": "QO", "MQI": "QI", "ZOE": "ZO",
    "ZRE": "ZR", "ZQE": "ZQ", "DXE": "DX", "KCE": "KC", "SBE": "SB", "CCE": "CC", "CTE": "CT", "OJE": "OJ",
    "DSX": "FESX", "MVI": "VXM",
}  # fmt: skip
# CQG's, which mean something else without its `F.US.`.
_PREFIXED_FEED_ROOTS = {"QO": "BRN", "ZO": "ZG", "DB": "FGBL", "DL": "FGBM", "DG": "FGBS"}
# TradeStation's, which are too short to be told from other things without its `@`.
_PIT_ROOTS = {"US": "ZB", "TY": "ZN", "FV": "ZF", "EC": "6E", "BP": "6B", "AD": "6A", "C": "ZC", "S": "ZS", "W": "ZW"}
# The exchange's option series, by the future that they are on.
_SERIES = {
    "ES": r"EW[1-4]?|E[1-5][A-D]",
    "MES": r"EX[1-4]?|X[1-5][A-D]",
    "NQ": r"QN[1-4E]|Q[1-5][A-D]",
    "MNQ": r"MQ[1-4E]|D[1-5][A-D]",
    "RTY": r"RTO|RTM|R[1-5][A-E]",
    "CL": r"LO[1-5]?",
    "MCL": r"MCO",
    "NG": r"ON|LNE",
    "GC": r"OG[1-5]?",
    "SI": r"SO[1-5]?",
    "HG": r"HXE",
    "6E": r"EUU",
}

_PREFIX = re.compile(rf"(?:{FUTURES_EXCHANGES})(?:_DL)?:|CBOE:(?=VXM?[{MONTH_CODES}]\d)|(?:CON\.)?F\.US\.|[/@]")
_ROOT = r"(?P<root>[A-Z0-9]{1,5}?)"
_NAME = rf"(?P<month>{'|'.join(MONTHS)})"
_CODE = rf"(?P<month>[{MONTH_CODES}])(?P<year>\d{{4}}|\d{{1,2}})"
_CODED = re.compile(rf"{_ROOT}[ .]?{_CODE}")
_DATED = [
    re.compile(rf"{_ROOT} (?P<month>0[1-9]|1[0-2])-(?P<year>\d{{4}}|\d\d)"),  # MNQ 03-25
    re.compile(rf"{_ROOT} (?:\d\d)?{_NAME}(?:\d\d ?'|[ -]?'?)(?P<year>\d{{4}}|\d\d)"),  # MNQ MAR25, ES Mar21'25
]
_CONTINUOUS = re.compile(rf"{_ROOT}(?:(?P<place>[1-9])!|#C?| ##-##)")
_OPTION = re.compile(rf"(?P<mark>\./|/)?{_ROOT}{_CODE}(?P<gap> )?(?P<right>[CP])(?P<strike>\d{{1,7}}(?:\.\d{{1,7}})?)")

# Shares whose tickers end like a contract: Xetra's and B3's best known, and B3's units and depositary receipts.
_SHARES_LIKE_CONTRACTS = re.compile(
    r"HEN3|JUN3|MUV2|NDX1|SIX2|ABEV3|CMIG[34]|CMIN3|CSAN3|CSMG3|ENEV3|MGLU3|USIM[35]|[A-Z]{4}(?:11|3[1-59])"
)

_MICRO, _MINI = r"MI?CRO? (?:E-? ?MINI )?", r"E-? ?MINI "
_INDEXES = {r"S&P(?: ?500)?": ("ES", "MES"), r"NA?SDA?Q(?:[ -]?100)?": ("NQ", "MNQ"), r"DOW(?: JONES)?": ("YM", "MYM")}
_INDEXES |= {r"RUSS(?:ELL)?(?: ?2000)?": ("RTY", "M2K")}
# Statements do not always quote in the exchange's unit, so any other product's multiplier is asked for.
PRODUCTS = {
    **{_MINI + index: mini for index, (mini, _) in _INDEXES.items()},
    **{_MICRO + index: micro for index, (_, micro) in _INDEXES.items()},
    _MICRO + "(?:WTI )?CRUDE(?: OIL)?": "MCL",
    _MICRO + "GOLD": "MGC",
}
MONTH_IN_WORDS = re.compile(rf"\b{_NAME}(?:[A-Z]*UARY|CH|IL|E|Y|UST|[A-Z]*BER)?[ -]?'?(?P<year>(?:20)?\d\d)\b")
_BESIDE_PRODUCT = re.compile(rf"\b(?:{FUTURES_EXCHANGES}|IMM|IOM|CBT|NYM|CMX|INDEX|FUT(?:URES?)?)\b|[(),]|\s-")


def in_words(name: str) -> str:
    """The symbol of `MAY 24 NYM MICR CRUDE` or `E-mini S&P 500 Jun 2024`. Empty if we do not know the product."""
    product = " ".join(_BESIDE_PRODUCT.sub(" ", MONTH_IN_WORDS.sub("", name)).split())
    root = next((root for pattern, root in PRODUCTS.items() if re.fullmatch(pattern, product)), None)
    month = MONTH_IN_WORDS.search(name)
    return "" if root is None else f"/{root}{_contract(month, date.today()) if month else ''}"


def future_parts(symbol: str, day: date) -> tuple[str, str] | None:
    """The root and contract (`Z25`). A one-digit year is the first that fits, from the year before `day`."""
    written = " ".join(symbol.upper().split())
    bare = _bare(written)
    found = next((match for pattern in (*_DATED, _CODED) if (match := pattern.fullmatch(bare))), None)
    return (_root(found["root"], written), _contract(found, day)) if found else None


def future_name(symbol: str, day: date, *, certain: bool = False) -> tuple[str, str] | None:
    """The root and contract, if the symbol is spelt or shaped like a future, or it is `certain` to be one.

    The contract is empty for the continuous front month.
    """
    written = " ".join(symbol.upper().split())
    bare = _bare(written)
    certain = certain or bool(_PREFIX.match(written)) or written.endswith(("=F", " FUT"))
    if parts := future_parts(written, day):
        spelt_out = bare != written or any(form.fullmatch(bare) for form in _DATED)
        return parts if certain or spelt_out or _is_contract(bare, *parts, day) else None
    if found := _CONTINUOUS.fullmatch(bare):
        return _root(found["root"], written), "" if found["place"] in (None, "1") else f"{found['place']}!"
    return (_root(bare.removesuffix(".D"), written), "") if certain and bare else None


def future_option_parts(symbol: str, day: date) -> tuple[str, str, str, Decimal] | None:
    """The future's root, the series, the right and the strike of `EW3H5 C6000` or `./OZNH25P110.5`."""
    found = _OPTION.fullmatch(bare_future(symbol))
    if found is None or not (found["mark"] or found["gap"]):
        return None
    series = found["root"]
    stem = re.sub(r"^O|[1-5]$", "", series)
    named = (root for root, pattern in _SERIES.items() if re.fullmatch(pattern, series))
    root = series if series in CONTRACTS else next(named, stem if stem in CONTRACTS else series)
    return root, series + _contract(found, day), found["right"], Decimal(found["strike"])


def _is_contract(symbol: str, root: str, contract: str, day: date) -> bool:
    """Whether a symbol such as `QZXH26` is a future. With an unknown root, its year must be near `day`."""
    years_ahead = (int(contract[1:]) - day.year) % 100
    if _SHARES_LIKE_CONTRACTS.fullmatch(symbol):
        return root in CONTRACTS and (years_ahead <= 1 or symbol[-2].isdigit())
    if root in CONTRACTS and len(root) > 1:
        return True
    if root.isdigit():
        return False
    return years_ahead <= 9 if symbol[-2].isdigit() else years_ahead <= 1 and len(root) > 1


def is_unmarked_contract(symbol: str) -> bool:
    """Whether only its shape, as that of `QZXH6`, could show a future. Some shares have that shape too."""
    return _bare(symbol) == symbol and bool(_CODED.fullmatch(symbol))


def _bare(written: str) -> str:
    prefix = _PREFIX.match(written)
    return bare_future(written[prefix.end() :] if prefix else written)


def _root(root: str, written: str) -> str:
    if "F.US." in written and root in _PREFIXED_FEED_ROOTS:
        return _PREFIXED_FEED_ROOTS[root]
    return _PIT_ROOTS[root] if written.startswith("@") and root in _PIT_ROOTS else _FEED_ROOTS.get(root, root)


def _contract(found: re.Match[str], day: date) -> str:
    month, year = found["month"], int(found["year"])
    if len(month) > 1:
        month = MONTH_CODES[int(month) - 1 if month.isdigit() else MONTHS.index(month)]
    if len(found["year"]) == 1:
        year = day.year - 1 + (year - day.year + 1) % 10
    return f"{month}{year % 100:02d}"
