// Which part types each primitive of a stored glyph is. The glyph need not have been matched.
// $model: string - the model
// $glyph: string - a stored glyph's key or source
MATCH (model:Model {kb_id: $model})
MATCH (:Dataset)-[:CONTAINS]->(g:Glyph) WHERE $glyph IN [g.kb_id, g.source] AND model.shape IN g.shapes
WITH model, g ORDER BY g.kb_id LIMIT 1
WITH model, g, COLLECT {
  MATCH (model)-[:USES]->(type)
  RETURN type {.name, .kind, ranges: [low IN keys(type) WHERE low ENDS WITH '_low' |
    {on: left(low, size(low) - 4), low: type[low], high: type[left(low, size(low) - 4) + '_high']}]}
  ORDER BY size(type.words) DESC, type.position
} AS types
MATCH (g)-[:HAS_PRIMITIVE]->(a {shape: model.shape})
WITH types, a {.* /* and what is not stored on a */} AS a
RETURN a.index AS primitive, a.kind AS kind, a.x AS x, a.y AS y, a.length AS length,
       [type IN types WHERE type.kind = a.kind AND all(r IN type.ranges WHERE
          CASE WHEN r.low <= r.high THEN r.low <= a[r.on] <= r.high ELSE a[r.on] >= r.low OR a[r.on] <= r.high END
        ) | type.name] AS types
ORDER BY primitive
