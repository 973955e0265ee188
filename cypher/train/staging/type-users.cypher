// The candidates that use some of a run's part types.
// $run: string - the run's key
// $keys: list - keys, of which those of part types count
MATCH (:Run {kb_id: $run})-[:USES]->(type:CandidateType) WHERE type.key IN $keys
MATCH (type)<-[:IS_A]-(:Part)<-[:HAS_PART]-(candidate:Candidate)
RETURN DISTINCT candidate.key AS key
