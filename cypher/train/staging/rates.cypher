// Counts each candidate's matches into a hit rate and a false-alarm rate for every label.
// $run: string - the run's key
// $labels: list - the labels, in the order of the votes
// $first: integer - the position of the first candidate to count
// $votes: list - the votes from growing, of each candidate to count
MATCH (run:Run {kb_id: $run})
WITH run, [(run)-[:CHECKED]->(g) | g.label] AS checked
WITH run, size(checked) AS total, COLLECT {
  UNWIND $labels AS name
  MATCH (label:Label {kb_id: name})
  RETURN {node: label, name: name, glyphs: size([each IN checked WHERE each = name])}
} AS labels
MATCH (run)-[:STAGES]->(candidate:Candidate) WHERE $first <= candidate.position < $first + size($votes)
WITH total, labels, candidate, [(candidate)<-[:MATCHES]-(g) | g.label] AS matched
SET candidate.matches = size(matched)
WITH total, labels, candidate, matched
UNWIND range(0, size(labels) - 1) AS index
WITH total, candidate, matched, index, labels[index].node AS label, labels[index].glyphs AS glyphs,
     size([each IN matched WHERE each = labels[index].name]) AS hits
CREATE (candidate)-[:VOTES {
  vote: $votes[candidate.position - $first][index], glyphs: glyphs, hits: hits, hit_rate: toFloat(hits) / glyphs,
  false_alarm_rate: toFloat(size(matched) - hits) / (total - glyphs)
}]->(label)
