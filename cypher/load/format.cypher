// The format of the knowledge base, if there is one.
MATCH (root:KnowledgeBase {kb_id: 'stroke-kb'})
RETURN root.format AS format, root.migrating IS NOT NULL AS migrating
