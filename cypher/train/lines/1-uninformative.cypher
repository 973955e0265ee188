// Drops candidates that tell no label from the rest. Classes for lines mend rare errors, so few hits are enough.
// $run: string - the training run
// $least_ratio: float = 2 - how many times its false-alarm rate a hit rate must be
MATCH (:Run {kb_id: $run})-[:STAGES]->(candidate:Candidate)
WHERE NOT EXISTS {
  (candidate)-[v:VOTES]->() WHERE v.hits > 0 AND v.hit_rate >= $least_ratio * v.false_alarm_rate
}
RETURN candidate
