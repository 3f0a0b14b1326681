"""A Lambda function behind API Gateway that places an order.

Its schema is that of `monotable init`.
"""

import json
import os
from decimal import Decimal
from typing import Any, Protocol

import monotable

# The client outlives an invocation, and keeps its connection.
db = monotable.open(table=os.environ["TABLE_NAME"])


class Context(Protocol):
    def get_remaining_time_in_millis(self) -> int: ...


def handler(event: dict[str, Any], context: Context) -> dict[str, object]:
    total = json.loads(event["body"], parse_float=Decimal).get("total")
    try:
        order = db.entities.Order.create(
            {"customer_id": event["pathParameters"]["customer_id"], "total": total},
            idempotency_key=event["headers"].get("idempotency-key"),
            timeout=context.get_remaining_time_in_millis() / 1000 - 0.1,
        )
    except monotable.Error as error:
        if error.code != "invalid_value":
            raise
        return {"statusCode": 400, "body": json.dumps({"field": error.field})}
    return {"statusCode": 201, "body": json.dumps({"order_id": order["order_id"]})}
