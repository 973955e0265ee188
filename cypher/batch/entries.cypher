// Some of a batch's entries, without their pictures.
// $batch: string - its name
// $show: string - all, to-check or checked. What is to check comes least sure first.
// $skip: integer - how many to pass over
// $limit: integer - the most to return
MATCH (:Batch {kb_id: $batch})-[:HAS_PAGE]->(page)-[:HAS_ENTRY]->(entry)
WHERE entry.listed AND CASE $show WHEN 'all' THEN true WHEN 'checked' THEN entry.checked ELSE entry.flagged AND NOT entry.checked END
WITH page, entry
ORDER BY CASE $show WHEN 'to-check' THEN entry.confidence END, page.file, page.page, page.kb_id, entry.position, entry.kb_id
SKIP $skip LIMIT $limit
RETURN /* an entry */
