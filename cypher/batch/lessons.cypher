// What a person confirmed or typed, with the writing that it stands for.
// $batch: string - its name
// $limit: integer - the most to return
MATCH (:Batch {kb_id: $batch})-[:HAS_PAGE]->(page)-[:HAS_ENTRY]->(entry)
WHERE entry.checked AND entry.is_number AND entry.text <> '' AND entry.lesson IS NOT NULL
RETURN page.file AS file, entry.text AS text, entry.lesson AS lesson ORDER BY entry.kb_id LIMIT $limit
