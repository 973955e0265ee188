// About how many relationships go when each of these glyphs is deleted. Each two primitives may be related.
// $keys: list - glyph keys
UNWIND $keys AS key
MATCH (g:Glyph {kb_id: key})
WITH key, COUNT { (g)--() } AS links, COUNT { (g)-[:HAS_PRIMITIVE]->() } AS primitives
RETURN key, links + 2 * primitives * primitives AS weight
