// Ends a query that has a `class`, its `row` and the run's `types`: creates the parts, and links them to
// their types and to one another.
CALL (class, row, types) {
  UNWIND range(0, size(row.parts) - 1) AS index
  CREATE (class)-[:HAS_PART]->(part:Part)
  SET part = row.parts[index]
  FOREACH (type IN [position IN row.types[index..index + 1] | types[position]] | CREATE (part)-[:IS_A]->(type))
  WITH collect(part) AS parts
  UNWIND row.constraints AS constraint
  WITH parts[constraint[0]] AS first, parts[constraint[1]] AS second, constraint[2] AS ranges
  CREATE (first)-[constrains:CONSTRAINS]->(second)
  SET constrains = ranges
}
