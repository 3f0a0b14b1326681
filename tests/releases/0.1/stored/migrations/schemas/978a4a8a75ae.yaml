monotable: 1
table:
  name: Shop
  key: [pk, sk]
  stream: new_and_old_images
  indexes:
    gsi1: {key: [gsi1pk, gsi1sk]}
entities:
  Customer:
    key: ["CUSTOMER#{id}", PROFILE]
    fields:
      id: string
      email: {type: string, unique: {ignore_case: true}}
      age: optional<int>
      notes: {type: string, format: gzip}
      photo: optional<binary>
      interests: set<string>
      scores: map<list<decimal>>
  Order:
    key: ["CUSTOMER#{customer}", "ORDER#{number:04}"]
    indexes:
      gsi1: ["STATUS#{status}", "{placed_at}"]
    fields:
      customer: {type: string, key_only: true}
      number: int
      status: string
      placed_at: timestamp
      total: decimal
      version: {type: int, role: revision}
patterns:
  by_status: {entities: [Order], by: [status], range: placed_at}
