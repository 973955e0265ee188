// Deletes some of the relationships that candidates have by the thousand, ahead of the candidates.
// $run: string - the run's key
// $keys: list - the candidates' keys, or null for all
// $limit: integer - the most relationships to delete
MATCH (:Run {kb_id: $run})-[:STAGES|DEFINES|REFUSES_BY]->(candidate:Candidate)
WHERE $keys IS NULL OR candidate.key IN $keys
CALL (candidate) {
  MATCH (candidate)-[link:MATCHES|VOTES|OVERLAPS]-()
  RETURN link
}
WITH link LIMIT $limit
DELETE link
RETURN count(*) AS deleted
