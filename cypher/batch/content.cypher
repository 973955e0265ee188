// Waiting files' bytes.
// $keys: list - their keys
UNWIND $keys AS key
MATCH (upload:Upload {kb_id: key}) RETURN key, upload.name AS name, upload.content AS content
