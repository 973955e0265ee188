// Batches with their counts, newest first.
// $batch: string - the name of one, or null for all
MATCH (:KnowledgeBase {kb_id: 'stroke-kb'})-[:HOLDS]->(batch:Batch) WHERE $batch IS NULL OR batch.kb_id = $batch
CALL (batch) {
  MATCH (batch)-[:HAS_PAGE]->()-[:HAS_ENTRY]->(entry) WHERE entry.listed
  RETURN count(*) AS numbers, count(CASE WHEN entry.checked THEN 1 END) AS checked,
         count(CASE WHEN entry.flagged AND NOT entry.checked THEN 1 END) AS to_check
}
CALL (batch) {
  MATCH (batch)-[:HAS_PAGE]->(page)
  RETURN count(*) AS pages, count(page.error) AS failed, count(page.doubt) AS doubted
}
RETURN batch.name AS batch, pages, numbers, to_check, checked, failed, doubted,
       COUNT { (batch)-[:AWAITS]->() } AS waiting, batch.template IS NOT NULL AS is_form,
       left(toString(batch.created), 19) AS created
ORDER BY created DESC, batch
