// One class in full: its English, its Cypher, its part types, its votes and the glyph that it was grown from.
// $model: string - the model
// $class: string - the class's key
MATCH (:Model {kb_id: $model})-[:DEFINES]->(class {key: $class})
RETURN class.key AS class, class.english AS english, class.cypher AS cypher,
       COLLECT { MATCH (class)-[:HAS_PART]->(part)-[:IS_A]->(type) RETURN type.name ORDER BY part.position } AS part_types,
       COLLECT { MATCH (class)-[v:VOTES]->(label) RETURN [label.name, v.vote] ORDER BY v.vote DESC, label.name } AS votes,
       COLLECT {
         MATCH (class)-[v:VOTES]->(label) WHERE v.hits > 0 RETURN [label.name, v.hit_rate] ORDER BY v.hit_rate DESC, label.name
       } AS hit_rates,
       class.seed_label AS seed_label, [(class)-[:SEEDED_FROM]->(g) | g.kb_id][0] AS seed_glyph,
       [(class)-[:SEEDED_FROM]->(g) | g.source][0] AS seed_source
