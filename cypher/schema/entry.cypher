// Keeps our Entry nodes unique. Nodes of other programs have no kb_id, so it does not touch them.
CREATE CONSTRAINT stroke_kb_entry IF NOT EXISTS FOR (n:Entry) REQUIRE n.kb_id IS UNIQUE
