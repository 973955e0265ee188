// Starts a run.
// $properties: map - its key, and the machine and process that own it
// $labels: list - the labels that it needs
MATCH (root:KnowledgeBase {kb_id: 'stroke-kb'})
CREATE (root)-[:HOLDS]->(run:Run)
SET run = $properties, run.started = datetime()
FOREACH (name IN $labels |
  MERGE (label:Label {kb_id: name})
  ON CREATE SET label.name = name
  MERGE (root)-[:HOLDS]->(label)
  CREATE (run)-[:KNOWS]->(label))
