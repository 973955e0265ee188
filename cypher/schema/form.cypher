// Keeps our Form nodes unique. Nodes of other programs have no kb_id, so it does not touch them.
CREATE CONSTRAINT stroke_kb_form IF NOT EXISTS FOR (n:Form) REQUIRE n.kb_id IS UNIQUE
