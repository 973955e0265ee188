// A feature class that is typical of one label, with its parts, their types and that label.
MATCH votes = (class:FeatureClass)-[v:VOTES]->() WHERE class.size > 1
WITH class, votes ORDER BY v.hit_rate - 10 * v.false_alarm_rate DESC LIMIT 1
MATCH parts = (class)-[:HAS_PART]->()-[:CONSTRAINS|IS_A*0..1]->() RETURN votes, parts
