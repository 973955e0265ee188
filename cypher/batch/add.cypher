// Adds a number that was missed. Sending it twice adds it once.
// $page: string - the page's key
// $properties: map - the entry's
MATCH (page:Page {kb_id: $page})
MERGE (entry:Entry {kb_id: $properties.kb_id})
ON CREATE SET entry = $properties, entry.changed = datetime()
MERGE (page)-[:HAS_ENTRY]->(entry)
RETURN /* an entry */
