"""Pickling without holding up a loop. Left to Ray, one session's large Event would stall all the others."""

import io
import pickle
from typing import Any

from hookit_actors._process.threads import in_thread

_SMALL = 64 * 1024


class _Large(Exception):
    pass


class _SmallFile(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + len(data) > _SMALL:
            raise _Large
        return super().write(data)


async def pack(value: object) -> bytes:
    file = _SmallFile()
    try:
        pickle.dump(value, file)
    except _Large:
        return await in_thread(pickle.dumps, value)
    return file.getvalue()


async def unpack(data: bytes) -> Any:
    return await in_thread(pickle.loads, data) if len(data) > _SMALL else pickle.loads(data)
