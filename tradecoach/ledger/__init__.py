"""From fills and events to matches, round-trips and trades, in exact decimals."""

# Raise it when the same stored rows would give other trades, or when a column of a derived table changes.
# After an upgrade, every book that was built under another version is rebuilt from its rows.
VERSION = "6"
