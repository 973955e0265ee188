// Writes each glyph's graphs in one shape, unless it has them. The measurements' names are filled in
// from kb/shape/measurements.py.
// $shape: string - the shape's name
// $glyphs: list - maps of key, vertices, edges, lengths, primitives and links
UNWIND $glyphs AS row
MATCH (g:Glyph {kb_id: row.key})
// Setting a property locks the glyph, so two commands cannot both find the shape missing.
SET g.shapes = g.shapes
WITH g, row WHERE NOT $shape IN g.shapes
SET g.shapes = g.shapes + $shape
WITH g, row
CALL (g, row) {
  UNWIND range(0, size(row.vertices) - 1) AS index
  CREATE (g)-[:HAS_VERTEX]->(v:Vertex {shape: $shape, index: index, x: row.vertices[index][0], y: row.vertices[index][1]})
  WITH collect(v) AS vertices
  UNWIND range(0, size(row.edges) - 1) AS index
  WITH index, vertices[row.edges[index][0]] AS tail, vertices[row.edges[index][1]] AS head
  CREATE (tail)-[:EDGE {index: index, length: row.lengths[index]}]->(head)
}
CALL (g, row) {
  UNWIND range(0, size(row.primitives) - 1) AS index
  WITH index, row.primitives[index] AS primitive, row.primitives[index].values AS values,
       row.primitives[index].lists AS lists
  CREATE (g)-[:HAS_PRIMITIVE]->(p:Primitive:$(primitive.label) {
    shape: $shape, index: index, kind: primitive.kind, points: primitive.points, edges: primitive.edges,
    /* measurements of a primitive */
  })
  WITH collect(p) AS primitives
  UNWIND row.links AS values
  WITH primitives[values[-2]] AS a, primitives[values[-1]] AS b, values
  CREATE (a)-[:RELATES {/* measurements of a pair */}]->(b)
}
