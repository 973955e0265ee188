"""One glyph: its views, scores and confidence."""
