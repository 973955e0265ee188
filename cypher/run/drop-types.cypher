// Deletes the part types of a run that none of its classes uses any longer.
// $run: string - the run's key
MATCH (:Run {kb_id: $run})-[:USES]->(type:CandidateType)
WHERE NOT (type)<-[:IS_A]-(:Part)
DETACH DELETE type
