// Marks the migration as finished.
MATCH (root:KnowledgeBase {kb_id: 'stroke-kb'}) REMOVE root.migrating
