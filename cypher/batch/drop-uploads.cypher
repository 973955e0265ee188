// Deletes files that have been read, or are no longer wanted.
// $keys: list - their keys
UNWIND $keys AS key
MATCH (upload:Upload {kb_id: key})
DETACH DELETE upload
