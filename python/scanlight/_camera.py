"""Cameras and their poses."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scanlight import _core
from scanlight._arrays import shaped


@dataclass(frozen=True)
class Camera:
    """In OpenCV's axes (x right, y down, z forward), with pixel centres at half-integers.

    `fx` and `fy` are in pixels, or for an orthographic camera in pixels per metre.
    """

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    near: float = 0.01
    far: float = float("inf")
    is_orthographic: bool = False

    @classmethod
    def pinhole(cls, width: int, height: int, fov: float | None = None, **fields: float) -> Self:
        """From a horizontal field of view in degrees, 60 by default, or from `fx`. Any other field may be given too."""
        if fov is not None and "fx" in fields:
            raise _core.UsageError("give either fov or fx.")
        if "fx" in fields:
            fields.setdefault("fy", fields["fx"])
        return replace(cls._from_core(_core.Camera.pinhole(width, height, 60 if fov is None else fov)), **fields)  # type: ignore[arg-type]

    @classmethod
    def orthographic(cls, width: int, height: int, view_width: float, **fields: float) -> Self:
        """The picture spans `view_width` metres."""
        return replace(cls._from_core(_core.Camera.orthographic(width, height, view_width)), **fields)  # type: ignore[arg-type]

    @classmethod
    def _from_core(cls, c: _core.Camera) -> Self:
        return cls(c.width, c.height, c.fx, c.fy, c.cx, c.cy, c.near, c.far, c.is_orthographic)

    def _to_core(self) -> _core.Camera:
        return _core.Camera(
            self.is_orthographic, self.width, self.height, self.fx, self.fy, self.cx, self.cy, self.near, self.far
        )


_AXES = {"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1), "-x": (-1, 0, 0), "-y": (0, -1, 0), "-z": (0, 0, -1)}


def look_at(eye: ArrayLike, target: ArrayLike, up: str | ArrayLike = "z") -> NDArray[np.float64]:
    """world_from_camera for an upright camera. `up` is an axis such as "-y" or `scene.up`, or its vector."""
    if not isinstance(up, str):
        signs = tuple(np.sign(shaped("up", up, float, 3)))
        up = next((name for name, vector in _AXES.items() if vector == signs), str(up))
    return np.array(
        _core.look_at(shaped("eye", eye, float, 3).tolist(), shaped("target", target, float, 3).tolist(), up)
    )
