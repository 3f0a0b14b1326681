# A help desk that serves many organisations from one table.
monotable: 1
table:
  name: HelpDesk
  key: [pk, sk]
  tenant: org
  indexes:
    by_status: {key: [gsi1pk, gsi1sk]}
types:
  Email: {address: string}
  Phone: {number: string, extension: optional<int>}
entities:
  Ticket:
    key: ["ORG#{org}#TICKET#{ticket_id}", TICKET]
    indexes:
      by_status: ["ORG#{org}#STATUS#{status}", "{opened_at}"]
    fields:
      org: string
      ticket_id: {type: string, generate: ulid}
      title: string
      status: {type: string, values: [open, solved], default: open}
      contact: {type: "variant<email=Email, phone=Phone>", encrypted: true}
      time_spent: {type: int, default: 0, cpp_type: "std::chrono::minutes", cpp_header: minutes.hpp}
      opened_at: {type: timestamp, role: created}
patterns:
  tickets_by_status: {entities: [Ticket], by: [org, status], range: opened_at, limit: 20}
