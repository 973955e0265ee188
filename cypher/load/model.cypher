// Turns a run into the model that was built in it. If the name is taken, it returns that model's hash instead.
// $run: string - the run's key
// $properties: map - the model's properties
// $labels: map - by label, its bias and its number of validation glyphs
// $parent: string - the hash of the model that it was made from, or null
MATCH (root:KnowledgeBase {kb_id: 'stroke-kb'})-[:HOLDS]->(model:Run {kb_id: $run})
// Setting a property locks the root, so two commands cannot both find the name free.
SET root.format = root.format
WITH root, model, COLLECT { MATCH (earlier:Model {kb_id: $properties.kb_id}) RETURN earlier.hash }[0] AS earlier_hash
CALL (root, model, earlier_hash) {
  WITH * WHERE earlier_hash IS NULL
  CALL (root, model) {
    MATCH (root)-[:HOLDS]->(parent:Model {hash: $parent})
    WITH parent ORDER BY parent.created LIMIT 1
    CREATE (model)-[:DERIVED_FROM]->(parent)
  }
  CALL (model) { MATCH (model)-[knows:KNOWS]->(label) SET knows = $labels[label.name] }
  CALL (model) { MATCH (model)-[:DEFINES]->(class) REMOVE class:Candidate SET class:FeatureClass }
  CALL (model) { MATCH (model)-[:REFUSES_BY]->(class) REMOVE class:Candidate SET class:RefusalClass }
  CALL (model) { MATCH (model)-[:USES]->(type) REMOVE type:CandidateType SET type:PartType }
  REMOVE model:Run
  SET model = $properties, model.created = datetime(), model:Model
}
RETURN earlier_hash
