MAX_BYTES = 1_048_576  # of code
MAX_NOTEBOOK_BYTES = 20 * MAX_BYTES  # with its outputs
MAX_NOTEBOOK_BRACKETS = 1_000_000  # each list or object of its JSON takes memory
MAX_DEPTH = 150
PARSING_SECONDS, ANALYSIS_SECONDS = 5, 15  # of processor time; only junk or generated code comes near them
MAX_SKIPPED = 0.05  # of the code lines


class Refused(Exception):
    """The input is past a stated limit, or is not text. The message is for the user."""


class TooLarge(Refused):
    def __init__(self) -> None:
        super().__init__(
            f"The source is larger than the limit of 1 MB ({MAX_BYTES:,} bytes) of code, "
            f"or {MAX_NOTEBOOK_BYTES // MAX_BYTES} MB for a whole notebook. In a notebook, clear the outputs."
        )


class TooDeep(Refused):
    def __init__(self) -> None:
        super().__init__(f"The code is nested deeper than the limit of {MAX_DEPTH} levels.")


class TooSlow(Refused):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"The code is too tangled to check within the limit of {seconds} seconds.")
