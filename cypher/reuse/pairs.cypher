// The part types that occur together: in how many classes each two are used, and which labels those speak for.
// $model: string - the model
// $limit: integer = 20 - the most pairs to return
MATCH (:Model {kb_id: $model})-[:DEFINES]->(class)
WITH class, [(class)-[:HAS_PART]->()-[:IS_A]->(type) | type] AS types
UNWIND types AS first
UNWIND [type IN types WHERE type.position > first.position] AS second
WITH first, second, collect(DISTINCT class) AS classes
ORDER BY size(classes) DESC, first.position, second.position LIMIT $limit
RETURN first.name AS name, second.name AS other, size(classes) AS classes, COLLECT {
         UNWIND classes AS class
         WITH class.speaks_for AS label, count(*) AS uses WHERE label IS NOT NULL
         RETURN label ORDER BY uses DESC, label
       } AS labels
