"""Structs and arrays as plain MessagePack, for snapshots and for the trip between workers."""

from functools import cache
from typing import Any, TypeVar, cast

import msgspec
import numpy as np

T = TypeVar("T")


def pack(value: object) -> bytes:
    return _encoder.encode(value)


def unpack(data: bytes, shape: type[T]) -> T:
    return cast(T, _decoder(cast(Any, shape)).decode(data))


def raw(array: Any) -> memoryview:
    """An array's bytes, for `pack`, without a copy where they lie together."""
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data


def _array_as_plain(array: Any) -> Any:
    if isinstance(array, np.generic):
        return array.item()
    return array.dtype.str, array.shape, raw(array)


def _array_from_plain(_: type, plain: Any) -> Any:
    dtype, shape, data = plain
    # A copy, since Numba would compile each kernel again for read-only arrays.
    return np.frombuffer(data, dtype).reshape(shape).copy()


@cache
def _decoder(shape: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(shape, dec_hook=_array_from_plain)


_encoder = msgspec.msgpack.Encoder(enc_hook=_array_as_plain)
