// A waiting file's bytes.
// $key: string - its key
MATCH (upload:Upload {kb_id: $key}) RETURN upload.content AS content
