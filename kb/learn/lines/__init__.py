"""Learning to read lines, from lines and their text alone."""
