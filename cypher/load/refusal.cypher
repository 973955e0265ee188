// Creates some of the classes that a model has only for its votes on "no glyph" and on "several glyphs".
// $run: string - the run in which it is being built
// $classes: list - their properties
MATCH (run:Run {kb_id: $run})
UNWIND $classes AS properties
CREATE (run)-[:REFUSES_BY]->(class:Candidate)
SET class = properties
