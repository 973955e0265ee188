"""A page's ink -> printed lines, pieces and lines of writing. Knows no labels."""
