"""Users' arrays, checked and converted to what the library takes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from scanlight._core import UsageError


def shaped(name: str, values: ArrayLike, dtype: DTypeLike | None, *shape: int | None) -> NDArray[Any]:
    """A dense array of the given shape, in which None stands for any length."""
    array = np.asarray(values)
    if array.size == 0 and array.ndim == 1 and not shape[0]:
        array = array.reshape(0, *(length or 0 for length in shape[1:]))
    if array.dtype.kind not in "buif":
        raise UsageError(f"{name} must be numbers, not {array.dtype}.")
    if array.ndim != len(shape) or any(
        wanted not in (None, has) for wanted, has in zip(shape, array.shape, strict=True)
    ):
        wanted_shape = ", ".join("N" if length is None else str(length) for length in shape)
        raise UsageError(f"{name} must have the shape [{wanted_shape}], not {list(array.shape)}.")
    return np.ascontiguousarray(array, dtype=dtype)


def whole_numbers(name: str, array: NDArray[Any], dtype: type[np.unsignedinteger[Any]]) -> NDArray[Any]:
    """Refuses values that the conversion would wrap or round."""
    if array.dtype == dtype:
        return array
    largest = np.iinfo(dtype).max
    if array.size and not (
        array.min() >= 0 and array.max() <= largest and (array.dtype.kind != "f" or (array % 1 == 0).all())
    ):
        raise UsageError(f"{name} must be whole numbers from 0 to {largest}.")
    return array.astype(dtype)


def levels(name: str, array: NDArray[Any], dtype: type[np.unsignedinteger[Any]]) -> NDArray[Any]:
    """Floats from 0 to 1, or integers over the whole range of `dtype`, as `dtype`."""
    if array.dtype.kind != "f":
        return whole_numbers(name, array, dtype)
    if array.size and not (array.min() >= -0.01 and array.max() <= 1.01):
        raise UsageError(f"{name} as floats must lie from 0 to 1. Divide them, or pass them as {np.dtype(dtype)}.")
    scaled: NDArray[Any] = np.rint(np.clip(array, 0, 1, dtype=np.float32) * np.iinfo(dtype).max)
    return scaled.astype(dtype)


def rgb(name: str, values: ArrayLike, count: int) -> NDArray[Any]:
    """One colour for each of `count` elements, from that many or from a single one. A fourth channel is left out."""
    array = np.asarray(values)
    if array.ndim in (1, 2) and array.shape[-1] == 4:
        array = array[..., :3]
    return shaped(name, np.broadcast_to(array, (count, 3)) if array.shape == (3,) else array, None, count, 3)


def rays(origins: ArrayLike, directions: ArrayLike) -> tuple[NDArray[Any], NDArray[Any], tuple[int, ...]]:
    """One origin or one for each ray, the directions, and the shape that the two broadcast to."""
    starts, ways = np.asarray(origins), np.asarray(directions)
    try:
        shape = np.broadcast_shapes(starts.shape, ways.shape)
    except ValueError:
        shape = ()
    if shape[-1:] != (3,) or starts.shape[-1:] != ways.shape[-1:]:
        raise UsageError(f"origins {list(starts.shape)} and directions {list(ways.shape)} must fit one shape [..., 3].")
    starts = shaped(
        "origins", (starts if starts.size == 3 else np.broadcast_to(starts, shape)).reshape(-1, 3), float, None, 3
    )
    ways = shaped("directions", np.broadcast_to(ways, shape).reshape(-1, 3), float, None, 3)
    return starts, ways, shape[:-1]
