"""Outputs as arrays: the library's, on either device, and the caller's own."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from scanlight import _core

# DLPack's numbers.
_CUDA = 2
_DEFAULT_STREAM = 1


class DeviceArray:
    """An array on the GPU. `torch.from_dlpack` and its like take it without a copy; `numpy.asarray` copies it."""

    def __init__(self, pictures: _core.Pictures, shape: tuple[int, ...]) -> None:
        self._pictures, self.shape, self.dtype = pictures, shape, np.dtype(pictures.dtype)

    def __dlpack__(self, *, stream: int | None = None, **options: Any) -> Any:
        # It is complete already, but its memory must not be reused while that stream may still read it.
        pictures = self._pictures.used_on(stream) if stream is not None and stream > _DEFAULT_STREAM else self._pictures
        return pictures.exchange(self.shape).__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CUDA, 0

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an array on the GPU cannot become a NumPy array without a copy.")
        return np.asarray(self.numpy(), dtype)

    def numpy(self) -> NDArray[Any]:
        return self._pictures.on_host().numpy(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<scanlight.DeviceArray {self.dtype}{list(self.shape)}>"


def shape_of(pictures: _core.Pictures, batched: bool) -> tuple[int, ...]:
    channels = (pictures.channels,) if pictures.channels > 1 else ()
    return (*((pictures.count,) if batched else ()), pictures.height, pictures.width, *channels)


def as_array(pictures: _core.Pictures, shape: tuple[int, ...]) -> NDArray[Any] | DeviceArray:
    return DeviceArray(pictures, shape) if pictures.on_gpu else pictures.numpy(shape)


def lend(out: Mapping[str, Any], kinds: Mapping[str, tuple[str, tuple[int, ...]]]) -> dict[str, _core.Lent]:
    """Checks the caller's arrays against the type and shape of each output. The result must be held during the call."""
    lent = {}
    for name, array in out.items():
        if name not in kinds:
            raise _core.UsageError(f"out cannot have {name!r}: it takes {', '.join(kinds)}.")
        try:
            # The library's stream waits for the default one, which the array's owner now makes wait for its own.
            on_gpu = array.__dlpack_device__()[0] == _CUDA
            lent[name] = _core.Lent(array.__dlpack__(stream=_DEFAULT_STREAM) if on_gpu else array)
        except (AttributeError, TypeError, BufferError) as error:
            raise _core.UsageError(f"out[{name!r}] must be a dense array that can be written to.") from error
        dtype, shape = kinds[name]
        if (lent[name].dtype, lent[name].shape) != (dtype, list(shape)):
            raise _core.UsageError(
                f"out[{name!r}] must be {dtype}{list(shape)}, not {lent[name].dtype}{lent[name].shape}."
            )
    return lent
