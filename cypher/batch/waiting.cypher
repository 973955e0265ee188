// The files of a batch that have yet to be read, in the order in which they came.
// $batch: string - its name
MATCH (:Batch {kb_id: $batch})-[:AWAITS]->(upload)
RETURN upload.kb_id AS key, upload.size AS size, upload.model AS model ORDER BY upload.created, upload.name
