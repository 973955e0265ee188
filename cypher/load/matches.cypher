// Records that a model checked glyphs, and the classes that each matches. A checked glyph is left as it is.
// $model: string - its name, or the key of the run in which it is being built
// $role: string - why they were checked
// $glyphs: list - maps of key and the positions of the matching classes
MATCH (model:Model|Run {kb_id: $model})
WITH model, COLLECT { MATCH (model)-[:DEFINES]->(class) RETURN class ORDER BY class.position } AS classes
UNWIND $glyphs AS row
MATCH (g:Glyph {kb_id: row.key})
// Setting a property locks the glyph, so two commands cannot both find it unchecked.
SET g.shapes = g.shapes
WITH model, classes, row, g WHERE NOT (g)<-[:CHECKED]-(model)
CREATE (model)-[:CHECKED {role: $role, matches: size(row.classes)}]->(g)
WITH g, [position IN row.classes | classes[position]] AS matched
UNWIND matched AS class
CREATE (g)-[:MATCHES]->(class)
