// Adds pages with their entries. One that this model has read is left as it is. One that another model has
// read keeps each entry that a person checked, and gets no new entry in its place.
// $batch: string - the batch's name
// $pages: list - maps of key, properties and entries
MATCH (batch:Batch {kb_id: $batch})
UNWIND $pages AS row
MERGE (page:Page {kb_id: row.key})
// Setting a property locks the page, which a correction does too.
SET page.file = row.properties.file
WITH batch, page, row WHERE page.model IS NULL OR page.model <> row.properties.model OR page.error IS NOT NULL
CALL (batch, page) { WITH * WHERE page.model IS NULL CREATE (batch)-[:HAS_PAGE]->(page) }
SET page += row.properties
WITH page, row
CALL (page) { MATCH (page)-[:HAS_ENTRY]->(old) WHERE NOT old.checked DETACH DELETE old }
WITH page, row, [(page)-[:HAS_ENTRY]->(kept) | kept] AS kept
UNWIND row.entries AS new
WITH page, new WHERE none(old IN kept WHERE old.kb_id = new.kb_id OR coalesce(old.name = new.name, all(axis IN [0, 1] WHERE
  abs(2 * old.box[axis] + old.box[axis + 2] - 2 * new.box[axis] - new.box[axis + 2])
  < CASE WHEN old.box[axis + 2] > new.box[axis + 2] THEN old.box[axis + 2] ELSE new.box[axis + 2] END)))
CREATE (page)-[:HAS_ENTRY]->(entry:Entry)
SET entry = new
