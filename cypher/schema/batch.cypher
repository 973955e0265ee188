// Keeps our Batch nodes unique. Nodes of other programs have no kb_id, so it does not touch them.
CREATE CONSTRAINT stroke_kb_batch IF NOT EXISTS FOR (n:Batch) REQUIRE n.kb_id IS UNIQUE
