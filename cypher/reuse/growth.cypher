// How the vocabulary grows as labels are added one at a time: the part types that each needs, and how many are new.
// $model: string - the model
// $labels: labels = [] - the labels in the order of adding; with none, all in the order of their names
// $least_classes: integer = 1 - a label needs a part type that so many of its classes use
MATCH (model:Model {kb_id: $model})
WITH model, CASE $labels WHEN [] THEN COLLECT { MATCH (model)-[:KNOWS]->(l) RETURN l.name ORDER BY l.name } ELSE $labels END AS labels
CALL (model) {
  MATCH (model)-[:USES]->(type)<-[:IS_A]-()<-[:HAS_PART]-(class:FeatureClass)
  WITH type, class.speaks_for AS label, count(DISTINCT class) AS classes WHERE classes >= $least_classes
  WITH type, collect(label) AS served
  RETURN collect(served) AS types
}
WITH labels, types, [served IN types | [i IN range(0, size(labels) - 1) WHERE labels[i] IN served][0]] AS firsts
UNWIND range(0, size(labels) - 1) AS step
WITH labels[step] AS label, size([served IN types WHERE labels[step] IN served]) AS part_types,
     size([first IN firsts WHERE first = step]) AS new, size([first IN firsts WHERE first <= step]) AS vocabulary
RETURN label, part_types, new, toFloat(part_types - new) / nullIf(part_types, 0) AS share_reused, vocabulary
