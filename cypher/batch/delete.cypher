// Deletes a batch whose pages are gone.
// $batch: string - its name
MATCH (batch:Batch {kb_id: $batch}) WHERE NOT (batch)-[:HAS_PAGE|AWAITS]->(:Page|Upload)
DETACH DELETE batch
