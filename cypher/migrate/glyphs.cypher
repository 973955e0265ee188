// The glyphs whose pairs are still stored as in format 1.
MATCH (g:Glyph) WHERE g.kb_id IS NOT NULL AND EXISTS { (g)-[:HAS_PRIMITIVE]->(p) WHERE p.bearing IS NULL }
RETURN g.kb_id AS key ORDER BY key
