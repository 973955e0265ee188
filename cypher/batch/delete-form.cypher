// Deletes a stored form. Batches keep their own copies.
// $name: string - its name
MATCH (form:Form {kb_id: $name}) DETACH DELETE form
