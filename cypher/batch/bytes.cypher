// A picture of a page or an entry, or what explains an entry.
// $key: string - its key
// $property: string - picture or glyphs
MATCH (owner:Page|Entry {kb_id: $key}) RETURN owner[$property] AS content
