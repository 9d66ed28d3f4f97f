"""TD Ameritrade's words for events, which are in its own files and in Schwab's histories of the moved accounts."""

from .entries import Action, Entry, action_of

REMOVALS = (Action.EXPIRY, Action.ASSIGNMENT, Action.EXERCISE)

_CARRIED_OVER = "TDA TRAN - "
_ACTIONS = {
    "^removal of option due to expiration": Action.EXPIRY,
    "^removal of option due to assignment": Action.ASSIGNMENT,
    "^removal of option due to exercise": Action.EXERCISE,
    "^dividend reinvestment": Action.REINVESTMENT,
    r"^mandatory\W+(exchange|name change|merger|reverse split)|^reverse (stock )?split": Action.CONVERSION,
    "^stock split": Action.SPLIT,
    "^transfer of security or option (in|out)|^internal transfer": Action.TRANSFER,
    "spin ?off|^stock dividend": Action.RECEIPT,
}


def action(words: str) -> Action:
    return action_of(words, _ACTIONS)


def restore(entries: list[Entry]) -> None:
    """Schwab calls each of these events a journal. Read as at TD Ameritrade, they count once beside its files."""
    for entry in entries:
        if entry.action is Action.TRANSFER and entry.name.upper().startswith(_CARRIED_OVER):
            words = entry.name[len(_CARRIED_OVER) :]
            if (found := action(words)) in (*REMOVALS, Action.CONVERSION, Action.SPLIT):
                entry.action, entry.label, entry.name, entry.unsigned = found, words, "", True
