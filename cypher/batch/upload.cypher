// Keeps a file until it has been read.
// $batch: string - the batch's name
// $key: string - a hash of that name, the file's name and its content
// $properties: map - its name, content and size, and the model that is to read it
MATCH (batch:Batch {kb_id: $batch})
MERGE (upload:Upload {kb_id: $key})
ON CREATE SET upload.created = datetime()
SET upload += $properties
MERGE (batch)-[:AWAITS]->(upload)
RETURN upload.kb_id AS key
