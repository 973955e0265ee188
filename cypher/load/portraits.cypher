// Links the classes of each label's portrait to it.
// $run: string - the run in which the model is being built
// $portraits: list - a label, and the positions of its classes in order
MATCH (run:Run {kb_id: $run})
WITH run, COLLECT { MATCH (run)-[:DEFINES]->(class) RETURN class ORDER BY class.position } AS classes
UNWIND $portraits AS portrait
MATCH (label:Label {kb_id: portrait[0]})
UNWIND range(1, size(portrait[1])) AS rank
WITH label, rank, classes[portrait[1][rank - 1]] AS class
CREATE (class)-[:PORTRAYS {rank: rank}]->(label)
