monotable: 1
table:
  name: Shop
  key: [pk, sk]
  stream: new_and_old_images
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
    fields:
      customer: {type: string, key_only: true}
      number: int
      status: string
      placed_at: timestamp
      total: decimal
      version: {type: int, role: revision}
