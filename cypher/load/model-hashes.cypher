// The name and the hash of every stored model, oldest first.
MATCH (:KnowledgeBase {kb_id: 'stroke-kb'})-[:HOLDS]->(model:Model)
RETURN model.name AS name, model.hash AS hash ORDER BY model.created
