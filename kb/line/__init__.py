"""A line of writing -> its glyphs."""
