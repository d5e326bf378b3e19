"""Cameras and their poses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scanlight import _core, _settings
from scanlight._arrays import shaped
from scanlight._assets import Path


@dataclass(frozen=True)
class Camera:
    """In OpenCV's axes (x right, y down, z forward), with pixel centres at half-integers.

    `fx` and `fy` are in pixels, or for an orthographic camera in pixels per metre. `distortion` is in OpenCV's
    order, and `readout` is the seconds that a rolling shutter takes.
    """

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    near: float = 0.01
    far: float = float("inf")
    projection: Literal["pinhole", "orthographic", "fisheye", "equirectangular"] = "pinhole"
    distortion: Sequence[float] = ()
    readout: float = 0

    @classmethod
    def pinhole(cls, width: int, height: int, fov: float | None = None, **fields: Any) -> Self:
        """From a horizontal field of view in degrees, 60 by default, or from `fx`. Any other field may be given too."""
        return cls._of(size=(width, height), fov=fov, **fields)

    @classmethod
    def fisheye(cls, width: int, height: int, fov: float | None = None, **fields: Any) -> Self:
        """Likewise, with 180 degrees by default. It is equidistant unless it is given a `distortion`."""
        fov = 180 if fov is None and "fx" not in fields else fov
        return cls._of(size=(width, height), projection="fisheye", fov=fov, **fields)

    @classmethod
    def equirectangular(cls, width: int, height: int, **fields: Any) -> Self:
        """The whole sphere, with z in the middle."""
        return cls._of(size=(width, height), projection="equirectangular", **fields)

    @classmethod
    def orthographic(cls, width: int, height: int, view_width: float, **fields: Any) -> Self:
        """The picture spans `view_width` metres."""
        return cls._of(size=(width, height), view_width=view_width, **fields)

    @classmethod
    def load(cls, path: Path, **fields: Any) -> Self:
        """Reads a ROS or OpenCV calibration in YAML."""
        return cls._of(calibration=path, **fields)

    @property
    def is_orthographic(self) -> bool:
        return self.projection == "orthographic"

    def project(self, points: ArrayLike) -> NDArray[np.float64]:
        """The pixels [N, 2] of points [N, 3] in the camera's frame; NaN where the lens cannot show one."""
        return self._to_core().project(shaped("points", points, np.float64, None, 3))

    def directions(self, pixels: ArrayLike) -> NDArray[np.float64]:
        """The unit directions [N, 3] in which pixels [N, 2] look; NaN beyond what the lens can show."""
        return self._to_core().directions(shaped("pixels", pixels, np.float64, None, 2))

    @classmethod
    def _of(cls, far: float | None = None, **settings: Any) -> Self:
        if settings.get("fov") is not None and "fx" in settings:
            raise _core.UsageError("give either fov or fx.")
        if "distortion" in settings:
            settings["distortion"] = np.ravel(settings["distortion"])  # OpenCV gives a row or a column.
        shot = _core.Shot()
        _settings.apply({**settings, "far": None if far == float("inf") else far}, shot)
        return cls._from_core(_core.Camera.of(shot))

    @classmethod
    def _from_core(cls, core: _core.Camera) -> Self:
        values = {name: getattr(core, name) for name in cls.__dataclass_fields__}
        values["distortion"] = tuple(np.trim_zeros(core.distortion, "b"))
        return cls(**values)

    def _to_core(self) -> _core.Camera:
        core = _core.Camera()
        if len(self.distortion) > len(core.distortion):
            raise _core.UsageError(f"distortion takes at most {len(core.distortion)} numbers.")
        distortion = [*self.distortion, *core.distortion[len(self.distortion) :]]
        for name, value in (vars(self) | {"distortion": distortion}).items():
            setattr(core, name, value)
        return core


class PosedCamera(NamedTuple):
    camera: Camera
    pose: NDArray[np.float64]
    name: str


def load_cameras(path: Path) -> list[PosedCamera]:
    """Reads a COLMAP model, nerfstudio's transforms.json or the cameras.json of 3DGS."""
    return [
        PosedCamera(Camera._from_core(view.camera), np.array(view.pose), view.name) for view in _core.load_cameras(path)
    ]


_AXES = {"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1), "-x": (-1, 0, 0), "-y": (0, -1, 0), "-z": (0, 0, -1)}


def look_at(eye: ArrayLike, target: ArrayLike, up: str | ArrayLike = "z") -> NDArray[np.float64]:
    """world_from_camera for an upright camera. `up` is an axis such as "-y" or `scene.up`, or its vector."""
    if not isinstance(up, str):
        signs = tuple(np.sign(shaped("up", up, float, 3)))
        up = next((name for name, vector in _AXES.items() if vector == signs), str(up))
    return np.array(
        _core.look_at(shaped("eye", eye, float, 3).tolist(), shaped("target", target, float, 3).tolist(), up)
    )
