// Deletes some of a run's candidates, with their parts.
// $run: string - the run's key
// $keys: list - their keys, or null for all
// $limit: integer - the most candidates to delete
MATCH (:Run {kb_id: $run})-[:STAGES|DEFINES|REFUSES_BY]->(candidate:Candidate)
WHERE $keys IS NULL OR candidate.key IN $keys
WITH candidate LIMIT $limit
CALL (candidate) {
  MATCH (candidate)-[:HAS_PART]->(part)
  DETACH DELETE part
}
DETACH DELETE candidate
RETURN count(*) AS deleted
