"""Drawn glyphs."""
