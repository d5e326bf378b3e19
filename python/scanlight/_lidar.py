"""Lidars, and what rays give."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scanlight import _core, _settings
from scanlight._arrays import shaped
from scanlight._assets import Path
from scanlight._outputs import DeviceArray, as_array, shape_of

type Array = NDArray[Any] | DeviceArray

IMAGES = {
    "range_image": ("float32", _core.Content.range),
    "intensity_image": ("float32", _core.Content.intensity),
    "label_image": ("uint16", _core.Content.labels),
}


class Lidar(_settings.SettingsAsAttributes):
    """In axes with x forward, y left and z up. Its settings, such as `max_range` or `returns`, are attributes."""

    __slots__ = ("_core",)

    def __init__(self, core: _core.Lidar, **settings: Any) -> None:
        self._core = core
        _settings.apply(settings, core)

    def _read(self) -> _core.Lidar:
        return self._core

    def _write(self, group: _core.Lidar) -> None:
        self._core = group

    @classmethod
    def load(cls, preset_or_file: Path, **settings: Any) -> Self:
        """A preset such as "vlp16", or a Velodyne YAML, Ouster JSON, Hesai CSV or Livox CSV file."""
        return cls(_core.Lidar.load(preset_or_file), **settings)

    @staticmethod
    def presets() -> list[str]:
        return _core.Lidar.presets()

    @classmethod
    def spinning(
        cls, elevations: ArrayLike, azimuths: ArrayLike | None = None, origins: ArrayLike | None = None, **settings: Any
    ) -> Self:
        """A ring for each elevation. Angles are in degrees, up and to the left."""
        up = shaped("elevations", elevations, float, None)
        left = np.zeros(len(up)) if azimuths is None else shaped("azimuths", azimuths, float, len(up))
        starts = np.zeros((len(up), 3)) if origins is None else shaped("origins", origins, float, len(up), 3)
        core = _core.Lidar()
        core.beams = np.column_stack([up, left, starts]).tolist()
        return cls(core, **settings)

    @classmethod
    def pattern(cls, directions: ArrayLike, rays_per_second: float, rings: int = 1, **settings: Any) -> Self:
        """Fires along directions [N, 3] in turn, `rings` of them at a time, and starts again at their end."""
        if not (rays_per_second > 0 and rings > 0):
            raise _core.UsageError("rays_per_second and rings must be positive.")
        core = _core.Lidar()
        core.set_pattern(shaped("directions", directions, np.float32, None, 3), rings)
        core.firing_rate = rays_per_second / rings
        return cls(core, **settings)

    @property
    def shape(self) -> tuple[int, int]:
        """The rings and columns of a sweep."""
        return self._core.ring_count(), self._core.column_count()

    @property
    def beams(self) -> NDArray[np.float64]:
        """[rings, 5]: elevation, azimuth and origin. A pattern has none."""
        return np.array(self._core.beams).reshape(-1, 5)

    def __repr__(self) -> str:
        return f"<scanlight.Lidar of {self.shape[0]} x {self.shape[1]} rays>"


def as_lidar(lidar: Lidar | Path) -> Lidar:
    return lidar if isinstance(lidar, Lidar) else Lidar.load(lidar)


def _stats(core: _core.RayStats) -> dict[str, Any]:
    return {
        "ms": core.milliseconds,
        "passes": core.passes,
        "pages_read": core.pages_read,
        "resident_bytes": core.resident_bytes,
    }


class Sweep:
    """One sweep, or a batch. Lists have an entry for each return; those of sweep i start at `starts[i]`.

    Images are [rings, columns], with a leading axis for a batch and a last one of 2 for dual returns.
    """

    xyz: Array
    """[N, 3] float32, in the sensor's frame as the ray left it."""
    range: Array
    intensity: Array
    ring: Array
    time: Array
    """Seconds from the start of the sweep."""
    label: Array
    return_index: Array
    range_image: Array
    """Infinite where there is no return."""
    intensity_image: Array
    label_image: Array

    def __init__(self, core: _core.Sweep, batched: bool, out: Mapping[str, Any]) -> None:
        self._core, self._batched = core, batched
        vars(self).update(out)

    def __getattr__(self, name: str) -> Array:
        if name not in Sweep.__annotations__:
            raise AttributeError(f"a sweep has no {name!r}.")
        pictures: _core.Pictures = getattr(self._core, name)
        if pictures.count == 0:
            raise _core.UsageError(f"this sweep has no {name}, since it was made with points=False.")
        shape = shape_of(pictures, self._batched) if name in IMAGES else shape_of(pictures, batched=False)[1:]
        array = vars(self)[name] = as_array(pictures, shape)
        return array

    @property
    def starts(self) -> list[int]:
        return self._core.starts

    @property
    def stats(self) -> dict[str, Any]:
        return _stats(self._core)

    def save(self, path: Path, index: int = 0) -> None:
        """Writes one sweep, as the command line does."""
        self._core.save(path, index)


class Hits:
    """Arrays with an entry for each ray. `range` is in metres, and infinite where nothing is hit."""

    def __init__(self, core: _core.RayHits, shape: tuple[int, ...]) -> None:
        self.range = as_array(core.range, shape)
        self.intensity = as_array(core.intensity, shape)
        self.label = as_array(core.label, shape)
        self.stats = _stats(core)
