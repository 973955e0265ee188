"""Errors whose message is written for the user."""


class KbError(Exception):
    """Something failed for a reason that the message names in one line."""


class UsageError(KbError):
    """The request itself is wrong: a missing parameter, or options that do not go together."""


class PageTooFull(KbError):
    """A page has more marks than the stated limit. The other pages of a batch can still be read."""


class WrongSheet(KbError):
    """A page is not a whole sheet of the form. The message follows the file's name."""
