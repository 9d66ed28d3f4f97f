"""Python strategies. Each class builds on the one before:

names, columns, rows, series, edges, frames, bars, returns, fills, positions, then signals.
"""

from .signals import Python

__all__ = ["Python"]
