// Adds glyphs to a dataset. Returns how many: one that another command has just added is left as it is.
// $dataset: string - its name
// $glyphs: list - maps of key, label, source, box, digest and crop
MATCH (dataset:Dataset {kb_id: $dataset})
UNWIND $glyphs AS row
MERGE (g:Glyph {kb_id: row.key})
ON CREATE SET g.label = row.label, g.source = row.source, g.box = row.box, g.digest = row.digest,
              g.crop = row.crop, g.shapes = []
// MERGE would lock the dataset, and so let only one transaction write at a time.
WITH dataset, g WHERE g.shapes = []
CREATE (dataset)-[:CONTAINS]->(g)
RETURN count(g) AS added
