// The part types, most used first, with how many classes use each and the labels that those classes speak for.
// `labels` are those with at least half as many classes as the first.
// $model: string - the model
// $limit: integer = 1000 - the most part types to return
MATCH (:Model {kb_id: $model})-[:USES]->(type)
WITH type, COLLECT { MATCH (type)<-[:IS_A]-()<-[:HAS_PART]-(class:FeatureClass) RETURN DISTINCT class } AS classes
ORDER BY size(classes) DESC, type.position LIMIT $limit
WITH type, classes, COLLECT {
  UNWIND classes AS class
  WITH class.speaks_for AS label, count(*) AS uses WHERE label IS NOT NULL
  RETURN [label, uses] ORDER BY uses DESC, label
} AS served
RETURN type.key AS key, type.name AS name, size(classes) AS classes,
       [each IN served WHERE 2 * each[1] >= served[0][1] | each[0]] AS labels,
       [each IN served WHERE 2 * each[1] >= served[0][1] | each[1]] AS classes_for_each
