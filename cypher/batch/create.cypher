// Creates a batch unless it exists, and returns the template that it has.
// $batch: string - its name
// $form: map - its form's template, blank and size, or nothing
MATCH (root:KnowledgeBase {kb_id: 'stroke-kb'})
MERGE (batch:Batch {kb_id: $batch})
ON CREATE SET batch += $form, batch.name = $batch, batch.created = datetime()
MERGE (root)-[:HOLDS]->(batch)
RETURN batch.template AS template
