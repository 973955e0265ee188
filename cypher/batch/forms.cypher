// The stored forms. Only one that is named comes with its blank.
// $name: string - the name of one, or null for all
MATCH (:KnowledgeBase {kb_id: 'stroke-kb'})-[:HOLDS]->(form:Form) WHERE $name IS NULL OR form.kb_id = $name
RETURN form.name AS name, form.version AS version, form.template AS template, form.size AS size,
       CASE WHEN $name IS NOT NULL THEN form.blank END AS blank
ORDER BY name
