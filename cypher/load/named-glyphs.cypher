// The crops of the stored glyphs with these keys or sources.
// $keys: list - texts that may be keys
// $sources: list - texts that may be sources
CALL () {
  UNWIND $keys AS name
  MATCH (g:Glyph {kb_id: name}) RETURN name, g
  UNION ALL
  UNWIND $sources[..1] AS any
  MATCH (:Dataset)-[:CONTAINS]->(g:Glyph) WHERE g.source IN $sources RETURN g.source AS name, g
}
WITH name, collect(DISTINCT g.digest) AS digests, collect(g)[0] AS g WHERE size(digests) = 1
RETURN name, g.kb_id AS key, g.crop AS crop
