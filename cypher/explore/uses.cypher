// The classes that use a part type, those that best single out the label that they speak for first.
// $model: string - the model
// $type: string - the part type's name or key
// $limit: integer = 20 - the most classes to return
MATCH (:Model {kb_id: $model})-[:USES]->(type) WHERE $type IN [type.key, type.name]
MATCH (type)<-[:IS_A]-()<-[:HAS_PART]-(class:FeatureClass)
WITH DISTINCT class
OPTIONAL MATCH (class)-[v:VOTES]->(:Label {name: class.speaks_for})
WITH class, v ORDER BY coalesce(v.hit_rate - v.false_alarm_rate, 0) DESC, class.position LIMIT $limit
RETURN class.key AS class, class.speaks_for AS speaks_for, v.hit_rate AS hit_rate,
       v.false_alarm_rate AS false_alarm_rate, class.english AS english
