// Creates some of a model's classes, as candidates of its run, with their votes and rates. load/parts follows it.
// $run: string - the run's key
// $labels: list - the model's labels, in the order of each class's votes
// $classes: list - maps of properties, parts, constraints, votes, hits and rates
MATCH (run:Run {kb_id: $run})
WITH run, COLLECT { UNWIND $labels AS name MATCH (label:Label {kb_id: name}) RETURN label } AS labels,
     COLLECT { MATCH (run)-[:USES]->(type) RETURN type ORDER BY type.position } AS types
UNWIND $classes AS row
CREATE (run)-[:DEFINES]->(class:Candidate)
SET class += row.properties
WITH class, labels, row, types
CALL (class, labels, row) {
  UNWIND range(0, size(labels) - 1) AS index
  WITH labels[index] AS label, index
  CREATE (class)-[:VOTES {vote: row.votes[index], hits: row.hits[index], hit_rate: row.hit_rates[index],
                          false_alarm_rate: row.false_alarm_rates[index]}]->(label)
}
