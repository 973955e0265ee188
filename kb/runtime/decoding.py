"""Text as people's editors and spreadsheets save it."""

from charset_normalizer import from_bytes

ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decoded(content: bytes) -> str | None:
    """Valid UTF-8 comes first: among digits, a lone € would look likelier as three other letters."""
    found = from_bytes(content, cp_isolation=ENCODINGS, threshold=1.0)
    best = max(found, key=lambda each: each.encoding == "utf_8" and each.multi_byte_usage > 0, default=None)
    return None if best is None else str(best)
