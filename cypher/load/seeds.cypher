// Links each class of a model to the glyph that it was grown from, where that glyph is stored.
// $run: string - the run in which it is being built
// $seeds: map - by the digest of a crop, the position of each class and whether it grew from a perturbed copy
MATCH (:Run {kb_id: $run})-[:DEFINES]->(class)
WITH class ORDER BY class.position
WITH collect(class) AS classes
CALL () {
  MATCH (:KnowledgeBase {kb_id: 'stroke-kb'})-[:HOLDS]->(:Dataset)-[:CONTAINS]->(g:Glyph)
  WHERE $seeds[g.digest] IS NOT NULL
  WITH g ORDER BY g.kb_id
  RETURN g.digest AS digest, collect(g)[0] AS g
}
UNWIND $seeds[digest] AS seed
WITH classes[seed[0]] AS class, g, seed[1] AS perturbed
CREATE (class)-[:SEEDED_FROM {perturbed: perturbed}]->(g)
