// Deletes some of a batch's pages, with their entries.
// $batch: string - its name
// $limit: integer - the most pages to delete
MATCH (:Batch {kb_id: $batch})-[:HAS_PAGE|AWAITS]->(page:Page|Upload) WHERE page.kb_id IS NOT NULL
WITH page LIMIT $limit
CALL (page) { MATCH (page)-[:HAS_ENTRY]->(entry:Entry) DETACH DELETE entry }
DETACH DELETE page
RETURN count(*) AS deleted
