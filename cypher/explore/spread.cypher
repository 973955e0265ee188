// The spread of a measurement by label, on each glyph's longest primitive of a kind. For a direction, which wraps
// round, trust the histogram and not the percentiles.
// $shape: string - the shape of the graphs, which is the model's
// $measurement: string = turn - a measurement of a primitive or of a pair
// $kind: string = arc - line, arc, loop, convex or concave
// $second_kind: string = arc - for a measurement of a pair: it runs to the longest other primitive of this kind
// $dataset: string = * - the dataset to count; * is every stored glyph but those matched as another alphabet
// $per_label: integer = 500 - the most glyphs to measure of each label
MATCH (dataset:Dataset)-[:CONTAINS]->(g:Glyph)
WHERE dataset.name = $dataset OR ($dataset = '*' AND NOT (g)<-[:CHECKED {role: 'foreign'}]-())
WITH g WHERE $shape IN g.shapes ORDER BY g.kb_id
WITH g.label AS label, collect(g)[..$per_label] AS glyphs
UNWIND glyphs AS g
CALL (g) {
  MATCH (g)-[:HAS_PRIMITIVE]->(a {kind: $kind, shape: $shape})
  RETURN a ORDER BY a.length DESC, a.index LIMIT 1
}
WITH label, glyphs, a, a {.* /* and what is not stored on a */} AS own
CALL (a, own) {
  WITH a, own WHERE NOT own[$measurement] IS :: INTEGER NOT NULL
  MATCH (a)<-[:HAS_PRIMITIVE]-()-[:HAS_PRIMITIVE]->(b {kind: $second_kind, shape: $shape})
  WITH a, b ORDER BY b.length DESC, b.index LIMIT 1
  WITH /* the pair from a to b */ AS r
  WITH r {.* /* and what is not stored on r */} AS pair
  RETURN min(pair[$measurement]) AS of_pair
}
WITH label, size(glyphs) AS rests_on, coalesce(of_pair, own[$measurement]) AS value
WHERE value IS :: INTEGER NOT NULL
WITH label, rests_on, collect(value) AS values, min(value) AS least, percentileDisc(value, 0.05) AS p5,
     percentileDisc(value, 0.5) AS median, percentileDisc(value, 0.95) AS p95, max(value) AS most
WITH max(most) / 20 + 1 AS step,
     collect({label: label, rests_on: rests_on, values: values, marks: [least, p5, median, p95, most]}) AS rows
UNWIND rows AS row
WITH row, step, [bin IN range(0, 19) | size([value IN row.values WHERE value / step = bin])] AS counts
WITH row, step, counts, reduce(peak = 0, count IN counts | CASE WHEN count > peak THEN count ELSE peak END) AS peak
RETURN row.label AS label, size(row.values) AS measured, row.rests_on AS rests_on, row.marks[0] AS least,
       row.marks[1] AS p5, row.marks[2] AS median, row.marks[3] AS p95, row.marks[4] AS most,
       reduce(bars = '', count IN counts | bars + substring('·▁▂▃▄▅▆▇█', (8 * count + peak - 1) / peak, 1)) AS histogram,
       step AS bar_width
ORDER BY label
