// Notes each candidate's commonest label and its validation glyphs, as flags and as numbers, for finding overlaps.
// $run: string - the run's key
// $first: integer - the position of the first candidate to note
// $stop: integer - the position after the last
MATCH (run:Run {kb_id: $run})
WITH run, COLLECT { MATCH (run)-[:CHECKED]->(g) RETURN g ORDER BY g.kb_id } AS glyphs
MATCH (run)-[stages:STAGES]->(candidate:Candidate) WHERE $first <= candidate.position < $stop AND candidate.matches > 0
CALL (glyphs, stages, candidate) {
  WITH [(candidate)<-[:MATCHES]-(g) | g] AS members
  WITH [g IN glyphs | g IN members] AS flags
  SET stages.flags = flags, stages.members = [index IN range(0, size(flags) - 1) WHERE flags[index]],
      stages.commonest = COLLECT {
        MATCH (candidate)-[v:VOTES]->(label) RETURN label.name ORDER BY v.hits DESC, label.name LIMIT 1
      }[0]
}
