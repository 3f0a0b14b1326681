import asyncio
import os
import pickle
import signal
import socket
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import monotable as mt

SCHEMA = Path(__file__).with_name("monotable.yaml")
ANN = {"customer_id": "ann"}


class Checks:
    def fails(self, code, field, call, *arguments, **options):
        with self.assertRaises(mt.Error) as caught:
            call(*arguments, **options)
        self.assertEqual((caught.exception.code, caught.exception.field), (code, field))
        return caught.exception

    def silent_server(self):
        server = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        return {
            "schema": SCHEMA,
            "region": "local",
            "endpoint": f"http://127.0.0.1:{server.getsockname()[1]}",
        }


class Blocking(Checks, unittest.TestCase):
    def setUp(self):
        self.db = self.enterContext(mt.open(schema=SCHEMA, local=":memory:"))
        self.customers, self.orders, self.samples = (
            self.db.entities[name] for name in ["Customer", "Order", "Sample"]
        )
        self.customers.create({**ANN, "email": "ann@example.com"})

    def test_a_get_can_come_from_the_cache(self):
        first = self.customers.get(ANN, max_age=60)
        used = mt.Usage()
        self.assertEqual(self.customers.get(ANN, max_age=60, usage=used), first)
        self.assertEqual((used.requests, used.cache_hits), (0, 1))
        self.orders.create({**ANN, "total": 120})
        self.assertEqual(self.customers.get(ANN, max_age=60)["open_orders"], 1)

    def test_writes_keep_keys_claims_and_counts(self):
        order = self.orders.create({**ANN, "total": 120})
        self.assertEqual(self.customers.get({"email": "ann@example.com"})["open_orders"], 1)
        paid = self.orders.update(
            order, set={"status": "paid"}, add={"total": Decimal("0.1")}, when={"total": mt.gt(100)}
        )
        page = self.db.patterns.orders_by_status({"status": "paid"}, limit=20)
        self.assertEqual((page.items, page.cursor, paid["total"]), ([paid], None, Decimal("120.1")))
        error = self.fails(
            "unique_violation",
            "email",
            self.customers.create,
            {"customer_id": "bo", "email": "ann@example.com"},
        )
        self.assertEqual(pickle.loads(pickle.dumps(error)).code, "unique_violation")
        self.assertEqual(self.orders.delete(paid, return_old=True), paid)
        self.assertIsNone(self.orders.get(order))

    def test_values_come_back_as_they_went_or_are_refused(self):
        sample = {
            "id": "a",
            "big": 2**63 - 1,
            "exact": Decimal("1234567890123456789012345678.0123456789"),
            "real": 1e100,
            "at": datetime(2027, 1, 2, 3, 4, 5, 678000, timezone(timedelta(hours=2))),
            "fine": datetime(2027, 1, 2, 3, 4, 5, 678901, UTC),
            "bytes": b"\0\xff",
            "sizes": {1, 2**60},
            "labels": {"😀": "\0"},
            "extra": {"set": {b"x"}, "none": None, "list": [Decimal("0.1")]},
            "payment": {"Card": {"last4": "1234"}},
        }
        self.assertEqual(self.samples.put(sample), sample)
        found = self.samples.get({"id": "a"})
        self.assertEqual(found, sample)
        self.assertEqual(
            {name: type(one) for name, one in found.items()},
            {name: type(one) for name, one in sample.items()},
        )
        unfit = [
            ("big", 2**63),
            ("big", True),
            ("big", 2.0**60),
            ("real", float("nan")),
            ("extra", {1: 2}),
            ("exact", Decimal("NaN")),
            ("at", datetime.fromisoformat("2027-01-02")),
            ("bytes", "AAAA"),
            ("id", b"x"),
            ("extra", object()),
        ]
        for name, value in unfit:
            self.fails("invalid_value", name, self.samples.put, {"id": "b", name: value})

    def test_groups_and_streams(self):
        commands = self.db.commands
        writes = [
            commands.Order.create({**ANN, "total": Decimal("1.5")}),
            commands.Sample.delete({"id": "a"}),
        ]
        made, _ = self.db.transaction(writes, idempotency_key="k")
        self.assertEqual(self.db.transaction(writes, idempotency_key="k"), [made, None])
        usage = mt.Usage()
        self.assertEqual(self.db.batch([commands.Order.get(made)], usage=usage), [made])
        self.assertEqual(usage.requests, 1)
        self.assertEqual(self.db.show(writes[1]).operation, "DeleteItem")
        self.assertEqual(
            [change.after for change in self.db.read_changes("oldest", ["Order"]).changes], [made]
        )
        record = {
            "eventName": "REMOVE",
            "dynamodb": {"Keys": {"pk": {"S": "SAMPLE"}, "sk": {"S": "a"}}},
        }
        self.assertEqual(
            [(one.kind, one.entity) for one in self.db.changes_in({"Records": [record]})],
            [("erased", "Sample")],
        )

    def test_bulk_work_and_iteration(self):
        ids = [str(1000 + i) for i in range(300)]
        self.assertEqual(
            self.samples.put_all({"id": one, "extra": "x" * 10_000} for one in ids), 300
        )
        self.assertEqual([one["id"] for one in self.samples.scan.iterate(limit=250)], ids[:250])
        error = self.fails("incomplete", None, self.samples.create_all, [{"id": "1000"}])
        self.assertEqual(error.unfinished[0]["error"].code, "already_exists")
        self.assertEqual(
            self.samples.query.delete_all(where={"id": mt.not_(mt.begins_with("10"))}), 200
        )

    def test_slips_are_not_silent(self):
        def rows():
            row = {}
            for row["id"] in "123":
                yield row

        self.samples.put_all(rows())
        self.assertEqual(self.samples.scan.count(), 3)
        self.fails("invalid_command", None, self.samples.query.delete_all, less_than=None)
        self.assertRaises(TypeError, lambda: mt.gt(2) and mt.lt(9))
        self.assertEqual(self.samples.modify({"id": "1"}, lambda one: {**one, "big": 5})["big"], 5)
        self.db.for_tenant("a").close()
        self.fails(
            "result_unavailable", "at", self.samples.update, {"id": "2"}, set={"at": "0000-01-01"}
        )
        self.assertEqual(len(self.samples.scan(list_undecodable=True).undecodable), 1)

    def test_modify_stores_what_its_function_meant(self):
        order = self.orders.create({**ANN, "total": 1, "lines": [{"sku": "a", "quantity": 7}] * 2})
        edited = self.orders.modify(
            order, lambda one: {**one, "total": one["lines"].pop()["quantity"]}
        )
        self.assertEqual((edited["total"], len(edited["lines"])), (7, 1))
        self.assertEqual(self.orders.modify(order, lambda one: one["lines"].pop())["lines"], [])

        def debit(one):
            if one["total"] < 5:
                raise ValueError("too little")
            one["total"] -= 5

        for _ in range(2):
            self.assertEqual(self.orders.modify(order, debit, idempotency_key="first")["total"], 2)
        with self.assertRaises(ValueError):
            self.orders.modify(order, debit, idempotency_key="second")

    def test_threads_lose_no_edit(self):
        self.customers.update(ANN, set={"age": 0})
        with ThreadPoolExecutor(4) as pool:
            list(
                pool.map(
                    lambda _: self.customers.modify(
                        ANN, lambda one: one.update(age=one["age"] + 1)
                    ),
                    range(20),
                )
            )
        self.assertEqual(self.customers.get(ANN)["age"], 20)

    def test_both_sides_of_a_fork_work(self):
        child = os.fork()
        try:
            self.customers.update(ANN, add={"interests": {str(bool(child))}})
        finally:
            if child == 0:
                self.db.close()
                os._exit(0)
        os.waitpid(child, 0)
        self.assertEqual(self.customers.get(ANN)["interests"], {"True", "False"})

    def test_ctrl_c_ends_a_call_while_other_threads_run(self):
        with mt.open(**self.silent_server()) as db:
            self.fails("deadline_exceeded", None, db.entities.Customer.get, ANN, timeout=0.05)
            self.addCleanup(
                signal.signal,
                signal.SIGINT,
                signal.signal(signal.SIGINT, signal.default_int_handler),
            )
            threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
            self.assertRaises(KeyboardInterrupt, db.entities.Customer.get, ANN)


class Awaiting(Checks, unittest.IsolatedAsyncioTestCase):
    async def test_calls_run_together(self):
        async with await mt.open_async(schema=SCHEMA, local=":memory:") as db:
            samples = db.entities.Sample
            await samples.create({"id": "a", "big": 0})
            await asyncio.gather(
                *(samples.update({"id": "a"}, add={"big": 1}) for _ in range(1500))
            )
            await asyncio.gather(
                *(
                    samples.modify({"id": "a"}, lambda one: one.update(big=one["big"] * 2))
                    for _ in range(3)
                )
            )
            self.assertEqual([one["big"] async for one in samples.scan.iterate()], [12_000])

    async def test_a_task_can_be_cancelled(self):
        async with await mt.open_async(**self.silent_server()) as db:
            with self.assertRaises(TimeoutError):
                await asyncio.wait_for(db.entities.Customer.get(ANN), 0.05)


if __name__ == "__main__":
    unittest.main()
