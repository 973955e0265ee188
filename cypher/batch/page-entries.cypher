// Every entry of some pages.
// $keys: list - their keys
// $pictures: boolean - whether those that are still to check come with their pictures
UNWIND $keys AS key
MATCH (page:Page {kb_id: key})-[:HAS_ENTRY]->(entry)
WITH page, entry ORDER BY entry.position, entry.kb_id
RETURN /* an entry */, CASE WHEN $pictures AND entry.flagged AND NOT entry.checked THEN entry.picture END AS picture
