// The parts that recur across classes: those of one part type, or of one kind with free ranges that agree once rounded.
// $model: string - the model
// $step: integer = 25 - what the ends are rounded to, in degrees or percent; the degree of an end is left as it is
// $limit: integer = 20 - the most parts to return
MATCH (:Model {kb_id: $model})-[:DEFINES]->(class)-[:HAS_PART]->(part)
WITH class, part, [(part)-[:IS_A]->(type) | type.name][0] AS type,
     [key IN keys(part) WHERE key ENDS WITH '_low' | left(key, size(key) - 4)] AS names
UNWIND names AS name
WITH class, part, type, name, CASE WHEN name ENDS WITH 'degree' OR type IS NOT NULL THEN 1 ELSE $step END AS step ORDER BY name
WITH class, part, type, collect(name + ' ' + (part[name + '_low'] + step / 2) / step * step
                          + ' to ' + (part[name + '_high'] + step / 2) / step * step) AS ranges
WITH part.kind AS kind, type, ranges, collect(DISTINCT class) AS classes WHERE size(classes) > 1
WITH * ORDER BY size(classes) * size(ranges) DESC, kind, ranges LIMIT $limit
RETURN kind, type AS part_type, ranges, size(classes) AS classes,
       COLLECT { UNWIND classes AS class WITH class WHERE class.seed_label IS NOT NULL
                 RETURN DISTINCT class.seed_label AS label ORDER BY label } AS grown_for,
       COLLECT { UNWIND classes AS class RETURN class.key ORDER BY class.position LIMIT 3 } AS examples
