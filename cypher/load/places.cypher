// Gives glyphs that were cut from lines the measurements of their places.
// $keys: list - glyph keys
// $places: list - a map of measurements for each
UNWIND range(0, size($keys) - 1) AS index
MATCH (g:Glyph {kb_id: $keys[index]})
SET g += $places[index]
