"""From a symbol, in any broker's spelling, to an instrument."""

import re
from collections.abc import Mapping
from datetime import date
from decimal import Decimal

from tradecoach.ledger import instruments
from tradecoach.ledger.futures import CONTRACTS, GRAINS, MONTH_CODES
from tradecoach.ledger.instruments import Asset, Instrument

from .future_names import future_name, future_option_parts
from .future_names import future_parts as future_parts
from .model import Question, RowError, quoted
from .option_names import ROOT, STRIKE, expiry_date, option_parts, plain_occ_parts
from .pair_names import coin_pair, currency_pair

LONGEST_SYMBOL = 40

_FUTURE_OPTIONS = [
    # ./ESM4 EW3M4 240621C5300, whose future fills six characters
    re.compile(
        rf"\./(?P<future>[A-Z0-9]{{1,4}}?[{MONTH_CODES}]\d) ?[A-Z0-9]+? ?(?P<expiry>\d{{6}})(?P<right>[CP]){STRIKE}"
    ),
    re.compile(rf"/{ROOT} (?:(?P<expiry>\d{{6}})|(?P<series>[A-Z0-9]+)) (?P<right>[CP]){STRIKE}"),  # our own
]


def _tidy(symbol: str) -> str:
    return " ".join(symbol.upper().split())


class Symbols:
    """Resolves one file's symbols. `multiplier` is the file's own, which is preferred where it has one."""

    def __init__(self, currency: str, multipliers: Mapping[str, Decimal]) -> None:
        self._currency = currency
        self._answers = multipliers
        self._known: dict[tuple[object, ...], Instrument] = {}

    def resolve(
        self, symbol: str, day: date, asset: Asset | None = None, currency: str = "", multiplier: Decimal | None = None
    ) -> Instrument:
        key = symbol, day.year, asset, currency, multiplier
        if (instrument := self._known.get(key)) is None:
            instrument = self._known[key] = self._resolve(_tidy(symbol), day, asset, currency, multiplier)
        return instrument

    def currency(self, stated: str) -> str:
        if stated and not re.fullmatch(r"[A-Za-z]{3,5}", stated):
            raise RowError(f"The currency {quoted(stated)} is not a currency code.")
        return stated.upper() or self._currency

    def point_value(self, root: str, stated: Decimal | None = None) -> Decimal:
        if stated:
            return stated
        if root in CONTRACTS:
            return CONTRACTS[root].point_value
        if root in self._answers:
            return self._answers[root]
        message = f"The future {root} is not one whose multiplier (its value per 1.00 of price) we know."
        raise Question(message, "multiplier", root)

    def deliverable(self, option: Instrument, symbol: str) -> Instrument | None:
        """What assignment of the option moves, where its symbol says so."""
        if option.asset is Asset.FUTURE_OPTION:
            found = _FUTURE_OPTIONS[0].fullmatch(_tidy(symbol))
            if not (found and option.expiry):
                return None
            return self.resolve(found["future"], option.expiry, Asset.FUTURE, option.currency, option.multiplier)
        if option.settles_in_cash or option.is_adjusted:
            return None
        return instruments.share(option.underlying, option.currency)

    def _resolve(
        self, symbol: str, day: date, asset: Asset | None, currency: str, multiplier: Decimal | None
    ) -> Instrument:
        if not symbol:
            raise RowError("The symbol is missing.")
        if len(symbol) > LONGEST_SYMBOL:
            raise RowError(f"The symbol {quoted(symbol)} is longer than {LONGEST_SYMBOL} characters.")
        if multiplier is not None and multiplier <= 0:
            raise RowError("The multiplier must be above zero.")
        if asset is None or asset in (Asset.OPTION, Asset.FUTURE_OPTION):
            if option := self._option(symbol, day, asset, self.currency(currency), multiplier):
                return option
            if asset or re.search(r"\d{6}[CP]\d|\b(CALL|PUT)\b.*\d|\d.*\b(CALL|PUT|C|P)$", symbol):
                raise RowError(f"{quoted(symbol)} is not an option symbol that we can read, such as KO240315P00060000.")
        if asset in (None, Asset.FUTURE) and (parts := future_name(symbol, day, certain=asset is Asset.FUTURE)):
            root, contract = parts
            return instruments.future(root, contract, self.currency(currency), self.point_value(root, multiplier))
        if pair := self._pair(symbol, asset, currency, multiplier):
            return pair
        name = instruments.ticker(symbol)
        return Instrument(name, name, asset or Asset.SHARE, self.currency(currency), multiplier or Decimal(1))

    def _option(
        self, symbol: str, day: date, asset: Asset | None, currency: str, multiplier: Decimal | None
    ) -> Instrument | None:
        if asset in (None, instruments.OPTION) and (parts := plain_occ_parts(symbol)):
            return instruments.option(*parts, currency, multiplier)
        if found := next((match for pattern in _FUTURE_OPTIONS if (match := pattern.fullmatch(symbol))), None):
            named = found.groupdict()
            root = named.get("root") or named["future"][:-2]
            term = expiry_date(found["expiry"]) if found["expiry"] else found["series"]
            size = self.point_value(root, multiplier)
            return instruments.future_option(root, term, found["right"], Decimal(found["strike"]), currency, size)
        if series := future_option_parts(symbol, day):
            return instruments.future_option(*series, currency, self.point_value(series[0], multiplier))
        parts = option_parts(symbol.removeprefix("/"))
        if parts is None:
            return None
        root, expiry, right, strike = parts
        if asset is Asset.FUTURE_OPTION or symbol.startswith("/"):
            root = contract[0] if root not in CONTRACTS and (contract := future_parts(root, day)) else root
            return instruments.future_option(root, expiry, right, strike, currency, self.point_value(root, multiplier))
        return instruments.option(root, expiry, right, strike, currency, multiplier)

    def _pair(self, symbol: str, asset: Asset | None, currency: str, multiplier: Decimal | None) -> Instrument | None:
        """A currency or coin against another. Its money is in the second one."""
        if asset in (None, Asset.FOREX) and (found := currency_pair(symbol)):
            asset = Asset.FOREX
            if currency.upper() not in ("", found.quote) and not multiplier:
                raise RowError(f"{symbol} makes its P&L in {found.quote}, but the row's currency is {currency}.")
        elif asset in (None, Asset.CRYPTO) and (found := coin_pair(symbol)):
            asset = Asset.CRYPTO if asset or len(symbol) > 5 else None
        else:
            return None
        if asset is None:
            return None
        name = found.base + found.quote
        return Instrument(name, name, asset, self.currency(currency or found.quote), multiplier or Decimal(1))


def quoted_in_dollars(instrument: Instrument, price: Decimal) -> bool:
    """Whether a grain future at the exchange's point value has a price in dollars rather than cents."""
    root = instrument.underlying
    return (
        instrument.asset is Asset.FUTURE
        and root in GRAINS
        and instrument.multiplier == CONTRACTS[root].point_value
        and 0 < price < 100
    )
