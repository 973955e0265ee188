// Keeps our Page nodes unique. Nodes of other programs have no kb_id, so it does not touch them.
CREATE CONSTRAINT stroke_kb_page IF NOT EXISTS FOR (n:Page) REQUIRE n.kb_id IS UNIQUE
