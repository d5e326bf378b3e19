"""Scenes and their objects."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scanlight import _core, _settings
from scanlight._arrays import shaped
from scanlight._assets import Asset, Path
from scanlight._camera import Camera
from scanlight._frame import Frame


class Object(_settings.SettingsAsAttributes):
    """An asset's place in a scene. Its settings, such as `label` or `position`, are attributes."""

    __slots__ = ("_core",)

    def __init__(self, core: _core.Object) -> None:
        self._core = core

    def _read(self) -> _core.ObjectSettings:
        return self._core.settings()

    def _write(self, group: _core.ObjectSettings) -> None:
        self._core.set_settings(group)

    @property
    def asset(self) -> Asset:
        return Asset(self._core.asset())

    @property
    def pose(self) -> NDArray[np.float64]:
        """world_from_object, [4, 4]. What is read is a copy that cannot be written to: assign a whole pose."""
        pose = np.array(self._core.pose())
        pose.flags.writeable = False
        return pose

    @pose.setter
    def pose(self, pose: ArrayLike) -> None:
        self._core.set_pose(shaped("pose", pose, float, 4, 4).tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Object) and self._core.identity() == other._core.identity()

    def __hash__(self) -> int:
        return self._core.identity()

    def __repr__(self) -> str:
        return f"<scanlight.Object of {self._core.asset().name()!r}>"


class Scene(_settings.SettingsAsAttributes):
    """Objects, settings and the device that renders them. Its settings, such as `pixel_error`, are attributes.

    Inputs are what the command line takes, scene files included. Keywords are resources and settings.
    """

    __slots__ = ("_core",)

    def __init__(self, *inputs: Path, **settings: Any) -> None:
        resources, reading, rendering = _core.Resources(), _core.LoadSettings(), _core.Settings()
        _settings.apply(settings, resources, reading, rendering)
        self._core = _core.Scene(resources)
        for path in inputs:
            self._core.add_input(path, reading)
        rendering = self._read()
        _settings.apply(settings, rendering, resources, reading)
        self._write(rendering)

    def _read(self) -> _core.Settings:
        return self._core.settings()

    def _write(self, group: _core.Settings) -> None:
        self._core.set_settings(group)

    def add(self, asset: Asset, *, pose: ArrayLike | None = None, **settings: Any) -> Object:
        """Places an asset, by a [4, 4] `pose` or by `position`, `rotation` and `scale`, with any other settings."""
        if not isinstance(asset, Asset):
            raise _core.UsageError("add takes an asset, such as scanlight.load(path) or scanlight.Points(positions).")
        if pose is not None and settings.keys() & {"position", "rotation", "scale"}:
            raise _core.UsageError("give either pose, or position, rotation and scale.")
        group = _core.ObjectSettings()
        _settings.apply(settings, group)
        matrix = None if pose is None else shaped("pose", pose, float, 4, 4).tolist()
        return Object(self._core.add(asset._core, group, matrix))

    def remove(self, item: Object) -> None:
        self._core.remove(item._core)

    @property
    def objects(self) -> list[Object]:
        return [Object(core) for core in self._core.objects()]

    @property
    def lights(self) -> tuple[dict[str, Any], ...]:
        """Lamps, each a dict of settings such as `position` and `intensity`. Assign a whole sequence to change them."""
        return tuple(_settings.as_dict(light) for light in self._core.lights())

    @lights.setter
    def lights(self, lights: Iterable[Mapping[str, object]]) -> None:
        groups = []
        for settings in lights:
            groups.append(_core.Light())
            _settings.apply(settings, groups[-1])
        self._core.set_lights(groups)

    @property
    def up(self) -> str:
        """The up axis, as set or as it follows from the objects."""
        return self._core.up()

    @up.setter
    def up(self, axis: str | None) -> None:
        group = self._read()
        _settings.apply({"up": axis}, group)
        self._write(group)

    @property
    def notes(self) -> list[str]:
        """Every guess, conversion and turn."""
        return self._core.notes()

    @property
    def device(self) -> Literal["cpu", "cuda"]:
        return "cuda" if self.device_name.startswith("cuda") else "cpu"

    @property
    def device_name(self) -> str:
        return self._core.device_name()

    def compose(self, **shot: Any) -> tuple[Camera, NDArray[np.float64]]:
        """A camera and its pose from camera settings such as `size` and `eye`. What is left out frames the scene."""
        group = self._core.shot()
        _settings.apply(shot, group)
        view = self._core.compose(group)
        return Camera._from_core(view.camera), np.array(view.pose)

    def render(
        self,
        camera: Camera | None = None,
        pose: ArrayLike | None = None,
        *,
        color: Literal["srgb8", "linear"] | None = "srgb8",
        depth: bool = True,
        normals: bool = False,
        labels: bool = False,
        filled: bool = False,
        **settings: Any,
    ) -> Frame:
        """Renders from world_from_camera, [4, 4], or from a batch, [N, 4, 4]. Settings hold for this call alone.

        With no camera and no pose, the picture frames the scene.
        """
        if camera is None and pose is None:
            camera, pose = self.compose()
        if camera is None or pose is None:
            raise _core.UsageError("give both a camera and a pose; compose() makes a pair that frames the scene.")
        if color not in ("srgb8", "linear", None):
            raise _core.UsageError(f'color cannot be {color!r}: give "srgb8", "linear" or None.')
        batched = np.ndim(pose) == 3
        poses = (
            shaped("pose", pose, np.float64, None, 4, 4) if batched else shaped("pose", pose, np.float64, 4, 4)[None]
        )
        outputs, group = _core.Outputs(), self._read()
        outputs.color, outputs.depth = _core.ColorFormat[color or "none"], depth
        outputs.normals, outputs.labels, outputs.filled = normals, labels, filled
        _settings.apply(settings, group)
        return Frame(self._core.render(camera._to_core(), poses, outputs, group), batched)

    def export(self, path: Path) -> list[str]:
        """Writes all objects, with their poses applied, to one file. Returns what the format could not keep."""
        return self._core.export_to(path)

    def __repr__(self) -> str:
        return f"<scanlight.Scene of {len(self.objects)} objects>"
