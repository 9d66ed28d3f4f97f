"""Contract sizes of the futures whose roots we know."""

from decimal import Decimal
from typing import NamedTuple

MONTH_CODES = "FGHJKMNQUVXZ"


class Contract(NamedTuple):
    point_value: Decimal
    tick: Decimal

    @property
    def tick_value(self) -> Decimal:
        return self.point_value * self.tick


CONTRACTS = {
    root: Contract(Decimal(point_value), Decimal(tick))
    for root, point_value, tick in [
        ("ES", "50", "0.25"),
        ("MES", "5", "0.25"),
        ("NQ", "20", "0.25"),
        ("MNQ", "2", "0.25"),
        ("YM", "5", "1"),
        ("MYM", "0.5", "1"),
        ("RTY", "50", "0.1"),
        ("M2K", "5", "0.1"),
        ("VX", "1000", "0.05"),
        ("CL", "1000", "0.01"),
        ("MCL", "100", "0.01"),
        ("QM", "500", "0.025"),
        ("NG", "10000", "0.001"),
        ("GC", "100", "0.1"),
        ("MGC", "10", "0.1"),
        ("SI", "5000", "0.005"),
        ("SIL", "1000", "0.005"),
        ("HG", "25000", "0.0005"),
        ("ZB", "1000", "0.03125"),
        ("ZN", "1000", "0.015625"),
        ("ZF", "1000", "0.0078125"),
        ("6E", "125000", "0.00005"),
        ("M6E", "12500", "0.0001"),
        ("6B", "62500", "0.0001"),
        ("6J", "12500000", "0.0000005"),
        ("6A", "100000", "0.00005"),
        ("ZC", "50", "0.25"),
        ("ZS", "50", "0.25"),
        ("ZW", "50", "0.25"),
        ("MBT", "0.1", "5"),
        ("EMD", "100", "0.1"),
        ("NKD", "5", "5"),
        ("VXM", "100", "0.05"),
        ("QG", "2500", "0.005"),
        ("RB", "42000", "0.0001"),
        ("HO", "42000", "0.0001"),
        ("MHG", "2500", "0.0005"),
        ("PL", "50", "0.1"),
        ("6C", "100000", "0.00005"),
        ("6N", "100000", "0.00005"),
        ("6S", "125000", "0.00005"),
        ("E7", "62500", "0.0001"),
        ("M6A", "10000", "0.0001"),
        ("ZT", "2000", "0.00390625"),
        ("TN", "1000", "0.015625"),
        ("UB", "1000", "0.03125"),
    ]
}

MICROS = frozenset({"MES", "MNQ", "MYM", "M2K", "MCL", "MGC", "SIL", "M6E", "MBT", "MHG", "M6A", "VXM"})

# Quoted in points and 32nds.
TREASURIES = frozenset({"ZT", "ZF", "ZN", "TN", "ZB", "UB"})

# Quoted in cents a bushel by the exchange, and in dollars by some brokers.
GRAINS = frozenset({"ZC", "ZS", "ZW"})
