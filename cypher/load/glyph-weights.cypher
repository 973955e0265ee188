// About how many relationships go when each of these glyphs is deleted. Each two strokes are related.
// $keys: list - glyph keys
UNWIND $keys AS key
MATCH (g:Glyph {kb_id: key})
WITH key, COUNT { (g)--() } AS links, COUNT { (g)-[:HAS_PRIMITIVE]->() } AS primitives
RETURN key, links + 20 * primitives + primitives * primitives / 2 AS weight
