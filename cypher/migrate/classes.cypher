// Gives some of a model's classes their Cypher for this format.
// $model: string - its name
// $queries: map - by the class's key
MATCH (:Model {kb_id: $model})-[:DEFINES|REFUSES_BY]->(class) WHERE $queries[class.key] IS NOT NULL
SET class.cypher = $queries[class.key]
