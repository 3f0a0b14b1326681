# Run this once every writer has the new schema.
migration: 1
from: schemas/c2a78a494811.yaml
to: schemas/978a4a8a75ae.yaml
steps:
  - add_index: gsi1
  - rebuild_keys: Order
