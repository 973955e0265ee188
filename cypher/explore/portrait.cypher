// The few classes that between them describe a label, each a different way of writing it.
// $model: string - the model
// $label: string - the label
MATCH (model:Model {kb_id: $model})-[:KNOWS]->(label:Label {name: $label})
CALL (model) {
  MATCH (model)-[checked:CHECKED]->(g) WHERE checked.role <> 'foreign' AND g.label IS NOT NULL
  WITH g ORDER BY g.digest
  RETURN collect(g) AS glyphs, collect(CASE g.label WHEN $label THEN g END) AS own
}
WITH *, COLLECT {
  MATCH (class)-[p:PORTRAYS]->(label) WHERE (class)<-[:DEFINES]-(model) RETURN class ORDER BY p.rank
} AS stored
// With no stored portrait, take four of the 40 best classes in turn, each the one that finds most of
// the glyphs still missed, less eight times its false alarms: the worse of those in validation and among
// the matched glyphs. With no matched glyphs, take one of each structure.
WITH *, own[..200] AS some
WITH *, COLLECT {
  MATCH (model)-[:DEFINES]->(class)-[v:VOTES]->(label) WHERE stored = [] AND v.hit_rate > v.false_alarm_rate
  WITH class, v ORDER BY v.hit_rate - 20 * v.false_alarm_rate DESC, class.position LIMIT 40
  WITH class, v, COLLECT { MATCH (class)<-[:MATCHES]-(g) WHERE g.label = $label RETURN g } AS members,
       COUNT { (class)<-[:MATCHES]-(g) WHERE g.label <> $label AND g IN glyphs } AS alarms
  WITH *, toFloat(alarms) / nullIf(size(glyphs) - size(own), 0) AS alarm_rate
  RETURN {class: class, hit_rate: v.hit_rate, finds: [g IN some | g IN members],
          cost: 8 * CASE WHEN alarm_rate > v.false_alarm_rate THEN alarm_rate ELSE v.false_alarm_rate END}
} AS rivals
WITH *, reduce(taken = [], turn IN range(1, 4) | taken + reduce(best = {gain: CASE taken WHEN [] THEN -9 ELSE 0.01 END, rivals: []},
  next IN [rival IN rivals | {rivals: [rival], gain: CASE
    WHEN some <> [] THEN toFloat(size([i IN range(0, size(some) - 1)
                                       WHERE rival.finds[i] AND none(t IN taken WHERE t.finds[i])])) / size(some)
    WHEN none(t IN taken WHERE t.class.structure = rival.class.structure) THEN rival.hit_rate
    ELSE 0 END - rival.cost}] | CASE WHEN next.gain > best.gain THEN next ELSE best END).rivals) AS taken
WITH label, glyphs, own, stored + [each IN taken | each.class] AS classes
CALL (classes, glyphs) {
  UNWIND classes AS class
  MATCH (class)<-[:MATCHES]-(g)
  WITH DISTINCT glyphs, g WHERE g IN glyphs
  RETURN count(CASE g.label WHEN $label THEN g END) AS hits, count(g) AS found
}
UNWIND range(1, size(classes)) AS rank
WITH *, classes[rank - 1] AS class
MATCH (class)-[v:VOTES]->(label)
RETURN class.key AS class, v.hit_rate AS hit_rate, v.false_alarm_rate AS false_alarm_rate,
       toFloat(hits) / nullIf(size(own), 0) AS together_hit_rate,
       toFloat(found - hits) / nullIf(size(glyphs) - size(own), 0) AS together_false_alarm_rate,
       size(glyphs) AS rests_on, class.english AS english
ORDER BY rank
