"""Scenes."""

import pathlib
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scanlight import _core, _settings
from scanlight._arrays import rays, shaped
from scanlight._assets import Asset, Path
from scanlight._camera import Camera
from scanlight._frame import Frame, output_kinds
from scanlight._lidar import IMAGES, Hits, Lidar, Sweep, as_lidar
from scanlight._object import Object
from scanlight._outputs import lend
from scanlight._rig import Stations, Trajectory, as_trajectory, sensor_from_core, sensor_to_core
from scanlight._viewer import Viewer
from scanlight._visibility import Visibility


def _light_report(report: _core.LightReport) -> dict[str, Any]:
    names = "surfels", "receivers", "surfel_size", "was_baked"
    return {"ms": report.milliseconds, **{name: getattr(report, name) for name in names}}


class Scene(Visibility, _settings.SettingsAsAttributes):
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

    def add(
        self,
        asset: Asset,
        *,
        pose: ArrayLike | None = None,
        trajectory: Trajectory | Path | None = None,
        **settings: Any,
    ) -> Object:
        """Places an asset, by a [4, 4] `pose` or by `position`, `rotation` and `scale`, with any other settings."""
        if not isinstance(asset, Asset):
            raise _core.UsageError("add takes an asset, such as scanlight.load(path) or scanlight.Points(positions).")
        if pose is not None and settings.keys() & {"position", "rotation", "scale"}:
            raise _core.UsageError("give either pose, or position, rotation and scale.")
        group = _core.ObjectSettings()
        _settings.apply(settings, group)
        matrix = None if pose is None else shaped("pose", pose, float, 4, 4).tolist()
        motion = None if trajectory is None else as_trajectory(trajectory)
        added = Object(self._core.add(asset._core, group, matrix))
        added.trajectory = motion
        return added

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
        self._core.set_lights(_settings.groups(_core.Light, lights))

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
        pose: ArrayLike | Trajectory | None = None,
        *,
        at: ArrayLike | None = None,
        color: Literal["srgb8", "linear"] | None = "srgb8",
        depth: bool = True,
        range: bool = False,
        normals: bool = False,
        labels: bool = False,
        filled: bool = False,
        ambient_occlusion: bool = False,
        out: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> Frame:
        """Renders from world_from_camera, [4, 4] or [N, 4, 4], or from a trajectory `at` one time or several.

        With no camera and no pose, the picture frames the scene. `out` names arrays to take the outputs. Settings hold
        for this call alone.
        """
        if camera is None and pose is None:
            camera, pose = self.compose()
        if camera is None or pose is None:
            raise _core.UsageError("give both a camera and a pose; compose() makes a pair that frames the scene.")
        if color not in ("srgb8", "linear", None):
            raise _core.UsageError(f'color cannot be {color!r}: give "srgb8", "linear" or None.')
        stations, out = Stations(pose, at), out or {}
        lent = lend(out, output_kinds((*stations.batch, camera.height, camera.width), color == "linear"))
        outputs, group = _core.Outputs(), self._read()
        outputs.color = _core.ColorFormat[color or "none"]
        for name, wanted in {
            "depth": depth,
            "range": range,
            "normals": normals,
            "labels": labels,
            "filled": filled,
            "ambient_occlusion": ambient_occlusion,
        }.items():
            setattr(outputs, name, bool(wanted) or name in out)
        outputs.into = [array.for_output(_core.Content[name]) for name, array in lent.items()]
        _settings.apply(settings, group)
        if stations.trajectory is None:
            frame = self._core.render(camera._to_core(), stations.poses, outputs, group)
        else:
            frame = self._core.render_along(camera._to_core(), stations.trajectory, stations.times, outputs, group)
        return Frame(frame, bool(stations.batch), out)

    def scan(
        self,
        lidar: Lidar | Path,
        pose: ArrayLike | Trajectory,
        *,
        at: ArrayLike | None = None,
        points: bool = True,
        out: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> Sweep:
        """Sweeps from world_from_lidar, [4, 4] or [N, 4, 4], or from a trajectory `at` one time or several.

        With `points=False` there are only images, and `out` names arrays to take them. Settings of the lidar and of the
        scene hold for this call alone.
        """
        sensor, group, stations, out = as_lidar(lidar)._core.copy(), self._read(), Stations(pose, at), out or {}
        _settings.apply(settings, sensor, group)
        into = []
        if out:
            slots = (2,) if _settings.as_dict(sensor)["returns"] == "dual" else ()
            size = (*stations.batch, sensor.ring_count(), sensor.column_count(), *slots)
            lent = lend(out, {name: (dtype, size) for name, (dtype, _) in IMAGES.items()})
            into = [array.for_output(IMAGES[name][1]) for name, array in lent.items()]
        if stations.trajectory is None:
            sweep = self._core.scan(sensor, stations.poses, points, into, group)
        else:
            sweep = self._core.scan_along(sensor, stations.trajectory, stations.times, points, into, group)
        return Sweep(sweep, bool(stations.batch), out)

    def cast_rays(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        min_range: float = 0,
        max_range: float = 1e9,
        at: float | None = None,
        **settings: Any,
    ) -> Hits:
        """Casts rays [..., 3] in the world's frame. Origins and directions broadcast against each other."""
        starts, ways, shape = rays(origins, directions)
        group = self._read()
        _settings.apply(settings, group)
        return Hits(self._core.cast_rays(starts, ways, min_range, max_range, at, group), shape)

    @property
    def sensors(self) -> tuple[dict[str, Any], ...]:
        """The rig: dicts of `name`, `camera` or `lidar`, `position` and so on. Assign a whole sequence to change it."""
        return tuple(sensor_from_core(sensor) for sensor in self._core.sensors())

    @sensors.setter
    def sensors(self, sensors: Iterable[Mapping[str, Any]]) -> None:
        self._core.set_sensors([sensor_to_core(**sensor) for sensor in sensors])

    def simulate(
        self,
        trajectory: Trajectory | Path,
        output: Path,
        *,
        progress: Callable[[str, float], object] | None = None,
        **settings: Any,
    ) -> dict[str, Any]:
        """Drives the rig along a trajectory, into a .mcap or a folder. Returns counts, times and notes."""
        simulation = _core.Simulation()
        _settings.apply(settings, simulation)
        return self._core.simulate(as_trajectory(trajectory)._core, output, simulation, progress)

    def export(self, path: Path, *, lit: bool = False) -> list[str]:
        """Writes all objects, with their poses applied, to one file. Returns what the format could not keep.

        With `lit`, it writes those that take light, with their bounce light in the colours of their points or vertices.
        """
        return self._core.export_lit(path) if lit else self._core.export_to(path)

    def compute_light(self, *, progress: Callable[[str, float], object] | None = None) -> dict[str, Any]:
        """Works out the bounce light now, which the next picture would otherwise do. Returns counts and the time."""
        return _light_report(self._core.compute_light(progress))

    def bake_light(
        self, path: Path | None = None, *, progress: Callable[[str, float], object] | None = None
    ) -> dict[str, Any]:
        """The same, and stores it in `path`, which becomes the `light_file`, or else in that."""
        return _light_report(self._core.bake_light(path, progress))

    @property
    def light_file(self) -> pathlib.Path | None:
        """Where baked light is looked for: by default, beside the first input."""
        path = self._core.light_file()
        return path if path.name else None

    @light_file.setter
    def light_file(self, path: Path | None) -> None:
        self._core.set_light_file(path or "")

    def export_surfels(self, path: Path) -> None:
        """Writes the surfels of the bounce light as PLY, each with the light that it gives off."""
        self._core.export_surfels(path)

    def view(self, *, browser: bool | None = None, **settings: Any) -> Viewer:
        """Serves the scene to a browser, and returns at once. The page shows each change that is made to it.

        Outside a notebook the address is printed, and opened unless `browser` is False.
        """
        group = _core.ViewerSettings()
        _settings.apply(settings, group)
        core = _core.Viewer(self._core, group)
        viewer, in_notebook = Viewer(core), "ipykernel" in sys.modules
        if not in_notebook:
            print(viewer.url, flush=True)
        if browser or (browser is None and not in_notebook):
            core.open_browser()
        return viewer

    def save(self, path: Path) -> None:
        """Writes a scene file. Every asset, trajectory and lidar must have come from a file or a preset."""
        self._core.save(path)

    def __repr__(self) -> str:
        return f"<scanlight.Scene of {len(self.objects)} objects>"
