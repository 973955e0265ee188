// Drops candidates that match nearly the same validation glyphs as an earlier one.
// $run: string - the training run
// $least_jaccard: float = 0.95 - how alike their matches must be
// $fewest_matches: integer = 10 - with fewer, two can look alike by chance
MATCH (:Run {kb_id: $run})-[:STAGES]->(candidate:Candidate) WHERE candidate.matches >= $fewest_matches
  AND EXISTS { (:Candidate)-[o:OVERLAPS]->(candidate) WHERE o.jaccard >= $least_jaccard }
RETURN candidate
