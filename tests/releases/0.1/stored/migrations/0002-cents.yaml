{migration: 1, steps: [{convert_field: {entity: Order, field: total, multiply: 100}}]}
