// Keeps our Upload nodes unique. Nodes of other programs have no kb_id, so it does not touch them.
CREATE CONSTRAINT stroke_kb_upload IF NOT EXISTS FOR (n:Upload) REQUIRE n.kb_id IS UNIQUE
