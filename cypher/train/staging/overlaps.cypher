// Links candidates that match nearly the same validation glyphs, from the earlier to the later.
// Only those with the same commonest label and a similar number of matches are compared.
// $run: string - the run's key
// $least_jaccard: float - how alike they must be
// $first: integer - the position of the first earlier candidate
// $stop: integer - the position after the last
MATCH (:Run {kb_id: $run})-[stages:STAGES]->(candidate:Candidate) WHERE candidate.position >= $first AND candidate.matches > 0
WITH stages.commonest AS commonest,
     collect({node: candidate, stages: stages, position: candidate.position, size: candidate.matches}) AS group
UNWIND [a IN group WHERE a.position < $stop] AS a
CALL (a, group) {
  WITH a.stages.flags AS flags
  UNWIND [b IN group WHERE a.position < b.position
          AND a.size >= $least_jaccard * b.size AND b.size >= $least_jaccard * a.size] AS b
  WITH b, size([index IN b.stages.members WHERE flags[index]]) AS shared
  WITH b, toFloat(shared) / (a.size + b.size - shared) AS jaccard WHERE jaccard >= $least_jaccard
  RETURN b.node AS second, jaccard
}
WITH a.node AS first, second, jaccard
CREATE (first)-[:OVERLAPS {jaccard: jaccard}]->(second)
