// Links the classes of a model that match nearly the same validation glyphs.
// $run: string - the run in which it is being built
// $overlaps: list - each is two positions and a Jaccard index
MATCH (:Run {kb_id: $run})-[:DEFINES]->(class)
WITH class ORDER BY class.position
WITH collect(class) AS classes
UNWIND $overlaps AS overlap
WITH classes[overlap[0]] AS first, classes[overlap[1]] AS second, overlap[2] AS jaccard
CREATE (first)-[:OVERLAPS {jaccard: jaccard}]->(second)
