// A batch's pages, without their pictures.
// $batch: string - its name
// $key: string - the key of one, or null for all
MATCH (:Batch {kb_id: $batch})-[:HAS_PAGE]->(page) WHERE $key IS NULL OR page.kb_id = $key
RETURN page.kb_id AS key, page.file AS file, page.page AS page, page.size AS size, page.turned AS turned,
       page.error AS error, page.doubt AS doubt, page.tables AS tables, COUNT { (page)-[:HAS_ENTRY]->() } AS entries
ORDER BY file, page, key
