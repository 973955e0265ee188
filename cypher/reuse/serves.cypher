// Which part types serve which labels: in how many of the classes that speak for a label each type is used.
// $model: string - the model
// $labels: labels = [] - the labels to list; with none, all
// $limit: integer = 10 - the most part types to return for each label
MATCH (:Model {kb_id: $model})-[:USES]->(type)<-[:IS_A]-()<-[:HAS_PART]-(class:FeatureClass)
WITH type, class.speaks_for AS label, count(DISTINCT class) AS classes
WITH type, sum(classes) AS of, collect({label: label, classes: classes}) AS served
UNWIND [each IN served WHERE each.label IN $labels OR ($labels = [] AND each.label IS NOT NULL)] AS each
WITH type, of, each.label AS label, each.classes AS classes ORDER BY classes DESC, of, type.position
WITH label, collect({type: type, classes: classes, of: of})[..$limit] AS rows ORDER BY label
UNWIND rows AS row
RETURN label, row.type.key AS key, row.type.name AS name, row.classes AS classes, row.of AS of
