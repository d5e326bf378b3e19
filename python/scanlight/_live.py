"""Splats that are read from the caller's arrays at each frame."""

from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from scanlight import _core
from scanlight._assets import Asset

_NAMES = ["positions", "scales", "rotations", "opacities", "colors", "sh", "covariances", "count"]
_CUDA, _DEFAULT_STREAM = 2, 1


def _columns(arrays: dict[str, Any]) -> dict[str, Any]:
    """Naming a stream makes an array's library put its pending work before the renderer's."""
    return {
        name: array.__dlpack__(stream=_DEFAULT_STREAM)
        if hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] == _CUDA
        else array
        for name, array in arrays.items()
    }


class LiveSplats(Asset):
    """Splats that show whatever their arrays hold when a frame is rendered.

    The arrays are those of Splats, in float32 or float16, from NumPy or from any library with DLPack. Those on the GPU
    stay there. `covariances` (xx, xy, xz, yy, yz, zz) may take the place of `scales` and `rotations`. `count` is how
    many rows are drawn: a number, or an array of one integer, which may be on the GPU too.
    """

    def __init__(
        self,
        positions: Any,
        scales: Any = None,
        rotations: Any = None,
        opacities: Any = None,
        colors: Any = None,
        *,
        sh: Any = None,
        covariances: Any = None,
        count: Any = None,
        antialiased: bool = False,
    ) -> None:
        self._arrays: dict[str, Any] = {}
        given = positions, scales, rotations, opacities, colors, sh, covariances, count
        self.update(**dict(zip(_NAMES, given, strict=True)))
        super().__init__(_core.live_splats(partial(_columns, self._arrays), antialiased))

    def update(self, **arrays: Any) -> None:
        """Puts other arrays of the same shapes, or another `count`, in the place of some. None removes one."""
        for name, array in arrays.items():
            if name not in _NAMES:
                raise _core.UsageError(f"there is no array {name!r}. Did you mean {_core.nearest_name(name, _NAMES)}?")
            if array is None:
                self._arrays.pop(name, None)
            else:
                self._arrays[name] = np.array([array], np.int64) if isinstance(array, Integral) else array
