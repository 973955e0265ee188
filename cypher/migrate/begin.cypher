// Marks the knowledge base as of this format, so that no older release writes to it, and as unfinished.
// $format: integer - the format that this release writes
MATCH (root:KnowledgeBase {kb_id: 'stroke-kb'}) WHERE root.format < $format
SET root.format = $format, root.migrating = true
