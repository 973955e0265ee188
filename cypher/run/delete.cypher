// Deletes an emptied run.
// $run: string - its key
MATCH (run:Run {kb_id: $run})
DETACH DELETE run
