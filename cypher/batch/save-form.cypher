// Stores a form, unless it has changed since it was opened. A new one has version 0.
// $name: string - its name
// $version: integer - the one that was opened
// $properties: map - its template, and for a new one its blank and size
MATCH (root:KnowledgeBase {kb_id: 'stroke-kb'})
MERGE (form:Form {kb_id: $name})
SET form.name = $name
MERGE (root)-[:HOLDS]->(form)
WITH form WHERE coalesce(form.version, 0) = $version
SET form += $properties, form.version = $version + 1
RETURN form.version AS version
