// What a query needs to know of a stored model, which is far quicker than reading its file.
// $model: string - its name
MATCH (model:Model {kb_id: $model})
RETURN model.name AS name, model.shape AS shape, [(model)-[:KNOWS]->(label) | label.name] AS labels,
       model.matching_unfinished IS NULL
       AND EXISTS { (model)-[checked:CHECKED]->() WHERE checked.role <> 'foreign' } AS has_matches,
       model.reads_lines IS NOT NULL AS reads_lines
