# The entities of entities.hpp, for the command line.
monotable: 1
table:
  name: Shop
  key: [pk, sk]
  indexes:
    gsi1: {key: [gsi1pk, gsi1sk]}
types:
  Address: {street: string, city: string, postcode: string}
  Line: {sku: string, quantity: int32, cents: int}
entities:
  Order:
    key: ["CUSTOMER#{customer_id}", "ORDER#{order_id}"]
    indexes:
      gsi1: ["STATUS#{status}", "{placed_at}"]
    fields:
      customer_id: string
      order_id: string
      status: string
      placed_at: timestamp
      total_cents: int
      gift: bool
      currency: string
      note: string
      address: Address
      lines: list<Line>
      tags: set<string>
      labels: map<string>
