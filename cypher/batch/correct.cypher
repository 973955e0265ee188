// Records a person's word on an entry, unless it has changed since they saw it.
// $key: string - its key
// $version: integer - the one that they saw
// $text: string - the value
// $checked: boolean - false undoes a check
// $is_number: boolean - false for a mark that is no number
MATCH (page)-[:HAS_ENTRY]->(entry:Entry {kb_id: $key})
// Setting a property takes its lock, so of two at once only one finds its version.
SET page.file = page.file, entry.kb_id = entry.kb_id
WITH page, entry, entry.version = $version AS is_current
CALL (entry, is_current) {
  WITH * WHERE is_current
  SET entry.text = CASE WHEN $checked THEN $text ELSE entry.read END, entry.checked = $checked,
      entry.is_number = CASE WHEN $checked THEN $is_number ELSE NOT entry.added END,
      entry.version = entry.version + 1, entry.changed = datetime()
}
RETURN is_current, /* an entry */
