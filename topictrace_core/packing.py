"""Structs and arrays as plain MessagePack, for snapshots and for the trip between workers."""

import os
from functools import cache
from typing import Any, TypeVar, cast

import msgspec
import numpy as np

T = TypeVar("T")

_LARGE = 2**16  # bytes
_BIN_32 = b"\xc6"  # in MessagePack, the mark of bytes with a length of 32 bits


def pack(value: object) -> bytes:
    return _encoder.encode(value)


def unpack(data: bytes, shape: type[T]) -> T:
    return cast(T, _decoder(cast(Any, shape)).decode(data))


def pack_in_pieces(value: object) -> list[bytes | memoryview]:
    """What `pack` would give, in pieces. Large arrays are pieces of their own, and not copied.

    >>> value = {"large": np.arange(50_000), "small": [np.ones(2), "text"]}
    >>> b"".join(pack_in_pieces(value)) == pack(value)
    True
    """
    mark, large = os.urandom(16), []

    def leave_out(array: Any) -> Any:
        if array.nbytes < _LARGE:
            return _array_as_plain(array)
        large.append(_bytes_of(array))
        return array.dtype.str, array.shape, msgspec.Raw(_BIN_32 + array.nbytes.to_bytes(4) + mark)

    rest = msgspec.msgpack.encode(value, enc_hook=leave_out)
    pieces: list[bytes | memoryview] = []
    start = 0
    for array in large:
        stop = rest.index(mark, start)
        pieces += memoryview(rest)[start:stop], array
        start = stop + len(mark)
    return [*pieces, memoryview(rest)[start:]]


def _bytes_of(array: Any) -> memoryview:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data


def _array_as_plain(array: Any) -> Any:
    if isinstance(array, np.generic):
        return array.item()
    return array.dtype.str, array.shape, _bytes_of(array)


def _array_from_plain(_: type, plain: Any) -> Any:
    dtype, shape, data = plain
    # A copy, since Numba would compile each kernel again for read-only arrays.
    return np.frombuffer(data, dtype).reshape(shape).copy()


@cache
def _decoder(shape: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(shape, dec_hook=_array_from_plain)


_encoder = msgspec.msgpack.Encoder(enc_hook=_array_as_plain)
