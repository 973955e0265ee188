// A batch's form. There is no row if there is no such batch.
// $batch: string - its name
MATCH (batch:Batch {kb_id: $batch})
RETURN batch.template AS template, batch.blank AS blank, batch.size AS size
