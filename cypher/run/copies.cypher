// The glyphs that a run has staged. Returns no row if there is no such run.
// $run: string - its key
MATCH (run:Run {kb_id: $run})
RETURN [(run)-[:STAGES]->(g:Glyph) | g.kb_id] AS copies
