// Moves the measurements of pairs from relationships into lists. The names are filled in by kb/store/migration.py.
// $keys: list - glyph keys
UNWIND $keys AS key
MATCH (g:Glyph {kb_id: key})
// Setting a property locks the glyph, so two commands cannot both move its pairs.
SET g.shapes = g.shapes
WITH g
MATCH (g)-[:HAS_PRIMITIVE]->(a) WHERE a.bearing IS NULL
CALL (a) {
  MATCH (a)-[r:RELATES]->(b)
  WITH r, properties(r) AS pair ORDER BY b.index
  RETURN collect(r) AS links, collect(pair) AS pairs
}
WITH a, links, pairs[..a.index] + [{}] + pairs[a.index..] AS pairs
SET /* each list */
WITH a, links
UNWIND links AS r
WITH r, a:Line|Arc|Loop AND endNode(r):Line|Arc|Loop AS is_kept
FOREACH (_ IN CASE WHEN is_kept THEN [1] ELSE [] END | REMOVE /* the others */)
WITH r WHERE NOT is_kept
DELETE r
