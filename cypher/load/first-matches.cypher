// Marks a model while its first matches are being recorded, so that the next command finishes what a killed one began.
// $model: string - its name
// $unfinished: boolean - true, or null to remove the mark
MATCH (model:Model {kb_id: $model})
SET model.matching_unfinished = $unfinished
