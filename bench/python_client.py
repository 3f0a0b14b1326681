"""The same work through the Python package, or through boto3's resource interface.

Arguments: PACKAGES URL SCENARIO COUNT FIXTURES, where PACKAGES is "boto3" for that.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime

packages, endpoint, scenario, count_text = sys.argv[1:5]
KEY = {"customer_id": "customer-000042", "order_id": "order-1000000"}
PLACED_AT = datetime(2027, 1, 2, tzinfo=UTC)
ORDER = {
    **KEY,
    "status": "open",
    "placed_at": PLACED_AT,
    "total_cents": 12345,
    "gift": False,
    "currency": "EUR",
    "note": "Leave it with the neighbour",
    "address": {"street": "12 Harbour Street", "city": "Trondheim", "postcode": "7010"},
    "lines": [
        {"sku": "kettle-01", "quantity": 1, "cents": 3490},
        {"sku": "mug-0412", "quantity": 4, "cents": 725},
        {"sku": "lamp-desk", "quantity": 1, "cents": 5955},
    ],
    "tags": {"express", "fragile", "member"},
}
Operations = dict[str, Callable[[], object]]


def through_monotable() -> Operations:
    sys.path.insert(0, f"{packages}/python")
    import monotable

    schema = os.path.join(os.path.dirname(__file__), "shop.yaml")
    orders = monotable.open(
        schema=schema, endpoint=endpoint, table=f"bench.{scenario}"
    ).entities.Order
    batch = [{**ORDER, "order_id": f"order-{i}"} for i in range(25)]
    return {
        "get": lambda: orders.get(KEY)["lines"],
        "put": lambda: orders.put(ORDER),
        "update": lambda: orders.update(
            KEY, set={"status": "paid", "placed_at": PLACED_AT}, add={"total_cents": 100}
        )["lines"],
        "query": lambda: orders.query({"customer_id": KEY["customer_id"]}).items[99],
        "batch": lambda: orders.put_all(batch),
    }


def through_boto3() -> Operations:
    import boto3

    resource = boto3.resource(
        "dynamodb", "us-east-1", endpoint_url=endpoint, verify=f"{sys.argv[5]}/server.pem"
    )
    table = resource.Table(f"bench.{scenario}")
    placed_at = "2027-01-02T00:00:00.000Z"
    key = {"pk": f"CUSTOMER#{KEY['customer_id']}", "sk": f"ORDER#{KEY['order_id']}"}
    item = {
        **ORDER,
        **key,
        "placed_at": placed_at,
        "gsi1pk": "STATUS#open",
        "gsi1sk": placed_at,
        "_type": "Order",
    }

    def put_batch() -> bool:
        with table.batch_writer() as writer:
            for i in range(25):
                writer.put_item({**item, "sk": f"ORDER#order-{i}"})
        return True

    return {
        "get": lambda: table.get_item(Key=key)["Item"]["lines"],
        "put": lambda: table.put_item(Item=item),
        "update": lambda: table.update_item(
            Key=key,
            UpdateExpression="SET #s = :s, placed_at = :t, gsi1pk = :p, gsi1sk = :t ADD total_cents :n",
            ExpressionAttributeNames={"#s": "status"},
            ExpressionAttributeValues={
                ":s": "paid",
                ":t": placed_at,
                ":p": "STATUS#paid",
                ":n": 100,
            },
            ReturnValues="ALL_NEW",
        )["Attributes"]["lines"],
        "query": lambda: table.query(
            KeyConditionExpression="pk = :p AND begins_with(sk, :s)",
            ExpressionAttributeValues={":p": key["pk"], ":s": "ORDER#"},
        )["Items"][99],
        "batch": put_batch,
    }


operations = through_boto3() if packages == "boto3" else through_monotable()
operation = operations[scenario.split("-")[0]]
count = int(count_text)
for _ in range(1 + count // 10):
    assert operation()
start = time.process_time()
for _ in range(count):
    operation()
print(json.dumps({"cpu": (time.process_time() - start) * 1e6 / max(count, 1)}))
