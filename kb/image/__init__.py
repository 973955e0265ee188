"""File -> pixels -> ink, for glyphs and pages alike."""
