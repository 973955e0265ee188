// Which labels have something, and how often: a part type, or any part or class in words.
// $shape: string - the shape of the graphs, which is the model's
// $words: string - such as "a loop at the top" or "a loop, above a long line", or a part type's name or key
// $dataset: string = * - the dataset to count; * is every stored glyph but those matched as another alphabet
CALL () {
  CALL () {
    /* the own query of the words */
  }
  RETURN g, true AS has_it
  UNION ALL
  MATCH (dataset:Dataset)-[:CONTAINS]->(g:Glyph)
  WHERE dataset.name = $dataset OR ($dataset = '*' AND NOT (g)<-[:CHECKED {role: 'foreign'}]-())
  WITH g WHERE $shape IN g.shapes AND g.label IS NOT NULL
  RETURN g, false AS has_it
}
WITH g, max(has_it) AS has_it, min(has_it) = false AS is_counted WHERE is_counted
WITH g, has_it ORDER BY g.source
WITH g.label AS label, count(*) AS of, collect(CASE WHEN has_it THEN g.source END) AS sources
RETURN label, toFloat(size(sources)) / of AS share, size(sources) AS glyphs, of, sources[..2] AS examples
ORDER BY share DESC, label
