"""What a mapped row's symbol stands for, where it would otherwise be taken for a share's."""

import re
from datetime import date

from tradecoach.ledger.futures import CONTRACTS
from tradecoach.ledger.instruments import Asset

from ..collector import Collector
from ..values.future_names import future_name, in_words
from ..values.pair_names import QUOTES, coin_pair
from . import coins

_LABELLED = re.compile(r"(?:\[\w+\] ?)?(\S+)(?: \([^()]*\))?")  # [Sim]MESH25_FUT_CME (Account)
_SET_APART = re.compile(r"([A-Z0-9]{1,4}) ?[(/] ?([A-Z]{1,3} ?\d{1,4}|\d\d-\d\d)\)?")  # ES(SEP25), SI/H1
_OF_PERPETUALS = re.compile(
    r"(?:^|[ _.·/-])(?:PERP(?:ETUAL)?|SWAP|LONG|SHORT|CROSS|ISOLATED|[UC]MCBL|\d+X|P$)(?![A-Z0-9])"
    r"|(?<=USD)PERP$|(?<=USD[TC])(?:PERP|M)$|^P[FI](?=_)|:[A-Z]{3,4}$|永续"
)
_DATED = re.compile(
    r"(?P<coin>[A-Z]+?)(?:[_-]?(?P<quote>USD[TC]?))?[_-](?:\d{4}|\d{6}|\d\d?[A-Z]{3}\d\d)"
)  # BTC-28MAR25
_MAJORS = ("USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD")


def mend(cells: dict[str, str], collector: Collector) -> None:
    symbol = cells["symbol"].upper()
    if " " in symbol and coin_pair(closed_up := re.sub(" ?([/-]) ?", r"\1", symbol)):
        cells["symbol"] = symbol = closed_up
    if cells["asset"] in ("", Asset.FUTURE, Asset.CRYPTO) and not symbol.isalpha():
        cells["symbol"] = _contract(symbol, collector.times.read(cells["time"]).day) or cells["symbol"]
    if cells["asset"] != Asset.SHARE and (pair := _perpetual(symbol, cells)):
        cells.update(symbol=pair, asset=Asset.CRYPTO.value, perpetual="yes")
    elif (dated := _DATED.fullmatch(symbol)) and (dated["quote"] or dated["coin"] in coins.WELL_KNOWN):
        cells.update(asset=Asset.CRYPTO.value, currency=dated["quote"] or cells["currency"])
    elif not (cells["currency"] or cells["asset"]) and (rare := coins.rare_pair(symbol)):
        cells.update(symbol=rare.base + rare.quote, currency=rare.quote, asset=Asset.CRYPTO.value)


def _contract(symbol: str, day: date) -> str:
    if (found := _SET_APART.fullmatch(symbol)) and found[1] in CONTRACTS:
        name = f"{found[1]} {found[2]}"
    elif found := _LABELLED.fullmatch(symbol):
        name = found[1]
    else:
        return in_words(symbol)
    return name if name != symbol and future_name(name, day) else ""


def _perpetual(symbol: str, cells: dict[str, str]) -> str:
    """The pair of `PERP_BTC_USDT`, `ETH-USDT-SWAP` or `SOL/USDT:USDT`. `SOL-PERP` is in the row's money, or dollars."""
    if (bare := _OF_PERPETUALS.sub("", symbol).strip(" _-")) == symbol:
        return ""
    if pair := coin_pair(bare):
        return "" if pair.base in _MAJORS else "/".join(pair)
    money = next((code for field in ("currency", "fee_currency") if (code := cells[field].upper()) in QUOTES), "USD")
    return f"{bare}/{money}" if "PERP" in symbol and coins.is_code(bare) else ""


def is_conversion(cells: dict[str, str], collector: Collector) -> bool:
    """Whether what was bought or sold is money. USD is also a fund's ticker, whose price is no exchange rate."""
    if (symbol := cells["symbol"].upper()) not in _MAJORS or cells["isin"] or cells["exit_price"] or cells["asset"]:
        return False
    is_in_dollars = collector.symbols.currency(cells["currency"]) == symbol == "USD"
    return not (is_in_dollars and (collector.numbers.read(cells["price"], "price") or 0) > 5)
