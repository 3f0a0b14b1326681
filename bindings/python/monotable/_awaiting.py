"""Calls for asyncio. Only a program that makes them pays for importing it."""

from __future__ import annotations

import asyncio
import itertools
from typing import Any
from weakref import WeakKeyDictionary

from . import _native
from ._connection import Caller
from ._results import Error
from ._steps import Request, Steps, next_page


class _Replies:
    """The replies that one event loop waits for."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.mailbox = _native.Mailbox()
        self.numbers = itertools.count()
        self.waiting: dict[int, asyncio.Future[str]] = {}
        loop.add_reader(self.mailbox.fileno(), self._deliver)

    def _deliver(self) -> None:
        for number, text in self.mailbox.take():
            reply = self.waiting.pop(number, None)
            if reply is not None and not reply.cancelled():
                reply.set_result(text)


_replies_by_loop: WeakKeyDictionary[asyncio.AbstractEventLoop, _Replies] = WeakKeyDictionary()


class AwaitingCaller(Caller):
    async def run(self, steps: Steps) -> Any:
        try:
            request = next(steps)
            while True:
                try:
                    result = await self._call(request)
                except Error as error:
                    request = steps.throw(error)
                else:
                    request = steps.send(result)
        except StopIteration as end:
            return end.value

    async def iterate(self, first: Request) -> Any:
        request: Request | None = first
        while request:
            page = await self._call(request)
            for item in page.items:
                yield item
            request = next_page(request, page)

    async def _call(self, request: Request) -> Any:
        loop = asyncio.get_running_loop()
        replies = _replies_by_loop.get(loop) or _replies_by_loop.setdefault(loop, _Replies(loop))
        number = next(replies.numbers)
        stopper = self.connection.client().start(self._text_of(request), replies.mailbox, number)
        reply = replies.waiting[number] = loop.create_future()
        try:
            text = await reply
        except asyncio.CancelledError:
            stopper.stop()
            raise
        finally:
            replies.waiting.pop(number, None)
        return self._settle(request, text)
