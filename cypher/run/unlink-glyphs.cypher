// Deletes some of a run's relationships to the glyphs of datasets.
// $run: string - its key
// $limit: integer - the most relationships to delete
MATCH (:Run {kb_id: $run})-[link:CHECKED|READ]->()
WITH link LIMIT $limit
DELETE link
RETURN count(*) AS deleted
