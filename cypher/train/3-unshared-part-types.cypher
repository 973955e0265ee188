// Drops part types that too few of the remaining candidates share, and those candidates with them.
// A type stays if a candidate that identifies a label needs it.
// $run: string - the training run
// $fewest_classes: integer = 3 - that must share a type
// $least_hit_rate: float = 0.05 - of a candidate that identifies a label
// $most_false_alarms: float = 0.01 - of such a candidate
// $fewest_candidates: integer = 200 - a smaller run has too few to share anything
MATCH (run:Run {kb_id: $run}) WHERE COUNT { (run)-[:STAGES]->(:Candidate) } >= $fewest_candidates
MATCH (run)-[:USES]->(type:CandidateType)<-[:IS_A]-(:Part)<-[:HAS_PART]-(candidate:Candidate)
WITH type, collect(DISTINCT candidate) AS users
WHERE size(users) < $fewest_classes AND none(user IN users WHERE EXISTS {
  (user)-[v:VOTES]->() WHERE v.hit_rate >= $least_hit_rate AND v.false_alarm_rate <= $most_false_alarms
})
RETURN type
