// Whether the class, the glyph and the dataset that a query was given exist.
// $model: string - its name
// $class: string - a class's key, or null
// $glyph: string - a glyph's key or source, or null
// $matched: boolean - whether the model must have checked that glyph, or only have graphs of it
// $dataset: string - a dataset's name, or * or null
MATCH (model:Model {kb_id: $model})
RETURN $class IS NULL OR EXISTS { (model)-[:DEFINES]->({key: $class}) } AS class,
       $glyph IS NULL OR EXISTS {
         MATCH (:Dataset)-[:CONTAINS]->(g:Glyph) WHERE $glyph IN [g.kb_id, g.source] AND model.shape IN g.shapes
         WITH g WHERE NOT $matched OR (g)<-[:CHECKED]-(model)
       } AS glyph,
       coalesce($dataset, '*') = '*' OR EXISTS { (:Dataset {kb_id: $dataset}) } AS dataset
