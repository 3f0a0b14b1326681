# An online shop, described by what it stores and how it is read. `monotable design` adds the keys.
monotable: 1

table:
  name: OnlineShop

entities:
  Customer:
    identity: [customer_id]
    expect: {items: 2000000, creates_per_second: 0.5, updates_per_second: 2}
    fields:
      customer_id: string
      name: string
      email: {type: string, unique: true}

  Product:
    identity: [product_id]
    expect: {items: 50000, bytes: 1800, updates_per_second: 0.5}
    fields:
      product_id: string
      name: string
      description: string
      price: decimal

  Warehouse:
    identity: [warehouse_id]
    expect: {items: 40}
    fields:
      warehouse_id: string
      address: string

  Stock:
    identity: [product_id, warehouse_id]
    expect: {items: 400000, updates_per_second: 30}
    fields:
      product_id: {type: string, references: Product}
      warehouse_id: {type: string, references: Warehouse}
      quantity: int

  Order:
    identity: [order_id]
    expect: {items: 20000000, creates_per_second: 10, updates_per_second: 20}
    fields:
      order_id: {type: string, generate: ulid}
      customer_id: {type: string, references: Customer}
      placed_at: timestamp
      status: {type: string, values: [open, paid, shipped]}

  Line:
    identity: [order_id, product_id]
    expect: {items: 60000000, creates_per_second: 30}
    fields:
      order_id: {type: string, references: Order}
      product_id: {type: string, references: Product}
      customer_id: {type: string, references: Customer}
      ordered_at: timestamp
      quantity: int

  Invoice:
    identity: [invoice_id]
    expect: {items: 20000000, creates_per_second: 10}
    fields:
      invoice_id: {type: string, generate: ulid}
      order_id: {type: string, references: Order}
      customer_id: {type: string, references: Customer}
      issued_at: timestamp
      amount: decimal

  Payment:
    identity: [invoice_id, payment_id]
    expect: {items: 22000000, creates_per_second: 11}
    fields:
      invoice_id: {type: string, references: Invoice}
      payment_id: {type: string, generate: ulid}
      amount: decimal

  Shipment:
    identity: [shipment_id]
    expect: {items: 24000000, creates_per_second: 12}
    fields:
      shipment_id: {type: string, generate: ulid}
      order_id: {type: string, references: Order}
      warehouse_id: {type: string, references: Warehouse}
      sent_at: timestamp

  ShipmentItem:
    identity: [shipment_id, product_id]
    expect: {items: 60000000, creates_per_second: 30}
    fields:
      shipment_id: {type: string, references: Shipment}
      order_id: {type: string, references: Order}
      product_id: {type: string, references: Product}
      quantity: int

patterns:
  customer_by_id: {entities: [Customer], by: [customer_id], per_second: 100}
  product_by_id: {entities: [Product], by: [product_id], per_second: 800}
  warehouse_by_id: {entities: [Warehouse], by: [warehouse_id], per_second: 5}
  order_details: {entities: [Order, Line, Invoice, Shipment, ShipmentItem], by: [order_id], per_second: 60}
  invoice_by_id: {entities: [Invoice], by: [invoice_id], per_second: 20}
  stock_by_product: {entities: [Stock], by: [product_id], per_second: 400}
  stock_by_warehouse: {entities: [Stock], by: [warehouse_id], per_second: 1}
  lines_by_order: {entities: [Line], by: [order_id], per_second: 60}
  invoice_by_order: {entities: [Invoice], by: [order_id], per_second: 20}
  shipments_by_order: {entities: [Shipment], by: [order_id], per_second: 40}
  lines_by_product: {entities: [Line], by: [product_id], range: ordered_at, per_second: 2}
  lines_by_customer: {entities: [Line], by: [customer_id], range: ordered_at, per_second: 30}
  invoices_by_customer: {entities: [Invoice], by: [customer_id], range: issued_at, per_second: 10}
  payments_by_invoice: {entities: [Payment], by: [invoice_id], per_second: 20}
  shipment_with_items: {entities: [Shipment, ShipmentItem], by: [shipment_id], per_second: 25}
  shipments_by_warehouse: {entities: [Shipment], by: [warehouse_id], per_second: 1}
