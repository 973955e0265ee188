// One entry.
// $key: string - its key
MATCH (page)-[:HAS_ENTRY]->(entry:Entry {kb_id: $key})
RETURN /* an entry */
