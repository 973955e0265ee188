// Creates the part types of a run's classes, ahead of those.
// $run: string - the run's key
// $types: list - their properties
MATCH (run:Run {kb_id: $run})
UNWIND $types AS properties
CREATE (run)-[:USES]->(type:CandidateType)
SET type = properties
