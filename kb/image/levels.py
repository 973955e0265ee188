"""How faint ink may be. Cropping a glyph and framing it must agree on that."""

EDGE_LEVEL = 0.3
"""Share of the strongest ink that counts when a glyph's extent is found: the faintest view still fits."""
