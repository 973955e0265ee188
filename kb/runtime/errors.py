"""Errors whose message is written for the user."""


class KbError(Exception):
    """Something failed for a reason that the message names in one line."""


class UsageError(KbError):
    """The request itself is wrong: a missing parameter, or options that do not go together."""


class PageTooFull(KbError):
    """A page has more marks than the stated limit. The other pages of a batch can still be read."""


class WrongSheet(KbError):
    """A page is not a whole sheet of the form. The message follows the file's name."""


class Missing(KbError):
    """Nothing stored has that name or key."""


class Conflict(KbError):
    """Someone else changed it first. `current` is how it stands now."""

    def __init__(self, message: str, current: object = None) -> None:
        super().__init__(message)
        self.current = current


class TooLarge(KbError):
    """A request is past its stated limit."""


class Unreachable(KbError):
    """The database does not answer."""
