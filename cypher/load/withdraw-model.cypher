// Turns a model back into a run, which frees its name and can be deleted bit by bit. Returns no row if there is none.
// $model: string - its name
// $properties: map - the run's key, and the machine and process that own it
MATCH (model:Model {kb_id: $model})
CALL (model) {
  MATCH (model)-[:DEFINES|REFUSES_BY]->(class:FeatureClass|RefusalClass)
  REMOVE class:FeatureClass:RefusalClass
  SET class:Candidate
}
CALL (model) { MATCH (model)-[:USES]->(type:PartType) REMOVE type:PartType SET type:CandidateType }
REMOVE model:Model
SET model = $properties, model.started = datetime(), model:Run
RETURN true AS withdrawn
