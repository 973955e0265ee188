// Creates some of the classes that a model has only for its votes on "no glyph" and on "several glyphs".
// load/parts follows it.
// $run: string - the run in which it is being built
// $classes: list - maps of properties, parts and constraints
MATCH (run:Run {kb_id: $run})
WITH run, COLLECT { MATCH (run)-[:USES]->(type) RETURN type ORDER BY type.position } AS types
UNWIND $classes AS row
CREATE (run)-[:REFUSES_BY]->(class:Candidate)
SET class = row.properties
WITH class, row, types
