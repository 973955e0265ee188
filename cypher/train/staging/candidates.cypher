// Stages candidates in the order in which they were grown. load/parts follows it.
// $run: string - the run's key
// $first: integer - the position of the first of these
// $candidates: list - maps of properties, parts and constraints
MATCH (run:Run {kb_id: $run})
WITH run, COLLECT { MATCH (run)-[:USES]->(type) RETURN type ORDER BY type.position } AS types
UNWIND range(0, size($candidates) - 1) AS index
WITH run, types, $first + index AS position, $candidates[index] AS row
CREATE (run)-[:STAGES]->(class:Candidate {position: position})
SET class += row.properties
WITH class, row, types
