// Deletes the record of a failure, once a file of that name has been read.
// $keys: list - the keys that failed pages would have
UNWIND $keys AS key
MATCH (page:Page {kb_id: key}) WHERE NOT (page)-[:HAS_ENTRY]->()
DETACH DELETE page
