# Uses every feature of the schema file, and names that C++ does not allow.
monotable: 1
table:
  name: Every-thing
  key: [pk, sk]
  type_marker: kind
  time_to_live: ttl
  reserved: ["_unique#"]
  stream: new_image
  indexes:
    by-status: {key: [gsi1pk, gsi1sk], project: [total]}
    big: {key: [gsi2pk, {name: gsi2sk, type: number}], project: keys}
    recent: {key: [lsi], local: true}
    wide: {key: [[region, shelf], [bin]]}
types:
  Voucher: {code: string}
  Address: {post town: {type: string, stored_as: t}}
  Line: {sku: {type: string, stored_as: s}, unit price: decimal, parts: list<Line>}
entities:
  Sales Order:
    key: ["C#{customer-id}", "O#{order_id}"]
    marked_as: SO
    indexes:
      by-status: ["S#{status}", "{placed}"]
      big: {key: [BIG, "{total}"], when: "total >= 1000 and status != 'on hold'"}
      recent: ["{placed}"]
    attributes: {label: "{status}#{order_id}"}
    constants: {source: web, level: 2}
    expect: {items: 1e6, bytes: 700, updates_per_second: 0.5, updated: [status, total]}
    fields:
      customer-id: {type: string, references: class, key_only: true}
      order_id: {type: string, generate: ulid}
      status: {type: string, values: [open, on hold, "2nd"], default: open}
      placed: {type: timestamp, role: created}
      total: decimal
      marks: {type: set<string>, values: [new, new_, Größe, "✅"], default: [new]}
      lines: list<Line>
      note: {type: optional<string>, format: gzip, gzip_cap: 4096}
      version: {type: int, role: revision}
      expires: {type: optional<timestamp>, role: ttl}
  class:
    key: ["C#{id}", PROFILE]
    indexes:
      wide: [["{region}", "{shelf}"], ["{bin}"]]
    composites: {place: "{city}#{street}"}
    fields:
      id: string
      region: string
      shelf: string
      bin: string
      e-mail: {type: string, unique: {within: [region], ignore_case: true}}
      größe: {type: uint8, default: 7}
      'say "hi"': {type: string, stored_as: hi, default: "a\\b\n\"c\""}
      city: string
      street: string
      phone: {type: string, split: {delimiter: "-", into: [area, number]}}
      born: {type: timestamp, format: date}
      score: {type: double, pack: extra}
      tags: {type: set<string>, pack: extra}
      counts: map<int>
      cache: {type: string, hidden: true}
      anything: any
  Guest:
    key: ["G#{id:without(:)}", "{seat:pad(4,x)}"]
    shares_keys: true
    identity: [id, seat]
    indexes: {by-status: ["T#{home.post town:lower}", G]}
    fields:
      id: {type: string, format: lower}
      seat: string
      e-mail: {type: string, unique: {claim: ["_unique#{e-mail:raw}", "_unique#"], marked_as: _Unique}}
      photo: {type: binary, format: base64}
      home: optional<Address>
      pays: optional<variant<Address, gift card=Voucher>>
  Shelf:
    key: ["SHELF#{shelf-id}", SHELF]
    fields:
      shelf-id: string
      sign-text: {type: string, unique: {namespace: signs, when: "not exists(closed)"}}
      closed: optional<bool>
      lock-code: {type: optional<string>, encrypted: true}
      last-slot: int
      heavy: {type: int, count: Box.shelf, where: "`net-weight` > 10"}
      load: {type: decimal, sum: Box.shelf.net-weight}
  Box:
    key: ["SHELF#{on-shelf}", "BOX#{slot:04}"]
    links:
      shelf: {to: Shelf, by: [on-shelf], on_delete: cascade}
    fields:
      on-shelf: {type: string, references: Shelf}
      slot: {type: int, sequence: shelf.last-slot}
      net-weight: decimal
      sign: {type: string, copy: shelf.sign-text}
patterns:
  order: {entities: [Sales Order], by: [order_id, customer-id]}
  by status: {entities: [Sales Order], by: [status], range: placed, per_second: 0.5, items: 20}
  big orders: {entities: [Sales Order], by: [], range: total, index: big}
  account: {entities: [class, Sales Order], by: [customer-id]}
  newest boxes: {entities: [Shelf, Box], by: [on-shelf], range: slot, order: descending, limit: 5}
  big since: {entities: [Sales Order], by: [], range: total, where: "total >= 1000 and status != 'on hold'", count: true}
  recent totals: {entities: [Sales Order], by: [customer-id], range: placed, since: 2027-01-01, select: [total, customer-id], consistent: true}
  by start: {entities: [Sales Order], by: [customer-id, status], prefix: order_id, may_filter: true, index: table}
  guests of: {entities: [Guest], by: ["home.post town:lower"]}
