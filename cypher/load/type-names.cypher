// A model's part types, for finding the one that a person has named.
// $model: string - its name
MATCH (:Model {kb_id: $model})-[:USES]->(type)
RETURN type.key AS key, type.name AS name, type.cypher AS cypher ORDER BY type.position
