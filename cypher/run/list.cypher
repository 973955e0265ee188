// The runs that have not been deleted.
// $days: integer - the age at which a run counts as old
MATCH (:KnowledgeBase {kb_id: 'stroke-kb'})-[:HOLDS]->(run:Run)
RETURN run.kb_id AS key, run.host AS host, run.pid AS pid, run.process_start AS process_start,
       run.started < datetime() - duration({days: $days}) AS is_old
