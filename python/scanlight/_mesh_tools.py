"""Levels of detail, proxies and colliders. Each takes its own settings, those for reading, and resources."""

import json
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scanlight import _core, _settings
from scanlight._arrays import shaped, whole_numbers
from scanlight._assets import Asset, Path, Progress
from scanlight._scene import Scene

type Source = Path | Iterable[Path] | Asset | Scene


class MeshData:
    """A mesh as arrays. `normals`, `uvs` and `colors` (linear RGBA) are None if it has none."""

    def __init__(self, core: _core.MeshData, up: str) -> None:
        self._core, self.up = core, up
        positions, triangles = core.positions(), core.triangles()
        self.positions: NDArray[np.float64] = np.zeros((0, 3)) if positions is None else positions
        self.triangles: NDArray[np.uint32] = np.zeros((0, 3), np.uint32) if triangles is None else triangles
        self.normals, self.uvs, self.colors = core.normals(), core.uvs(), core.colors()

    def save(self, path: Path) -> None:
        """Writes GLB or OBJ, with its material."""
        self._core.save(path, self.up)

    def asset(self) -> Asset:
        """For adding to a scene."""
        return Asset(self._core.asset())

    def __repr__(self) -> str:
        return f"<scanlight.{type(self).__name__} of {len(self.triangles)} triangles>"


class ReducedMesh(MeshData):
    """No point of it is farther than `deviation` from the original, nor the other way round."""

    def __init__(self, core: _core.ReducedMesh) -> None:
        super().__init__(core.mesh, "z")
        self.deviation = core.deviation


class Proxy(MeshData):
    """From `switch_distance` on, its `diameter` spans at most `screen_size` pixels."""

    def __init__(self, core: _core.Proxy, up: str) -> None:
        super().__init__(core.mesh, up)
        self.diameter, self.switch_distance = core.diameter, core.switch_distance
        self.screen_size, self.texture_size = core.screen_size, core.texture_size


class Collider(MeshData):
    """`spacing` is its level of detail, in metres."""

    def __init__(self, core: _core.Collider, up: str) -> None:
        super().__init__(core.mesh, up)
        self.spacing = core.spacing


def _scene_of(source: Source, output: Path | None, settings: dict[str, Any], own: "_core._Group") -> Scene:
    """Sets `own`, and loads the source with the other settings. Nothing is drawn, so meshes need no levels."""
    names = {setting.name for setting in own.describe()}
    others = {name: value for name, value in settings.items() if name not in names}
    loaded = [] if isinstance(source, Scene) else [_core.Resources()]
    _settings.apply(settings, own, *loaded, *([] if isinstance(source, Scene | Asset) else [_core.LoadSettings()]))
    if output is not None:
        _core.check_mesh_name(output, [])
    if isinstance(source, Scene):
        scene = source
    elif isinstance(source, Asset):
        scene = Scene(**others)
        scene.add(source)
    else:
        scene = Scene(*([source] if isinstance(source, str | PathLike) else source), **{"lod_limit": 0, **others})
    if output is not None:
        _core.check_mesh_name(output, [item.asset._core.name() for item in scene.objects])
    return scene


def _as_words(name: str, settings: Mapping[str, object]) -> str:
    group = _core.LodSettings()
    _settings.apply(settings, group)
    texts = {setting.name: setting.value for setting in group.describe()}
    return " ".join([name, *(f"{key}={texts[key]}" for key in settings)])


def lod(source: Source, output: Path, *, progress: Progress | None = None, **settings: Any) -> dict[str, Any]:
    """Writes levels of detail, and returns their report. `set` may be a dict of names and their own settings."""
    if isinstance(sets := settings.get("set"), Mapping):
        settings["set"] = [_as_words(name, own) for name, own in sets.items()]
    own = _core.LodSettings()
    if isinstance(source, str | PathLike):
        groups = _core.LoadSettings(), _core.Resources()
        _settings.apply(settings, own, *groups)
        return dict(json.loads(_core.write_lods(source, output, own, *groups, progress)))
    scene = _scene_of(source, output, settings, own)
    return dict(json.loads(_core.write_scene_lods(scene._core, output, own, progress)))


def reduce(
    positions: ArrayLike,
    faces: ArrayLike,
    /,
    *,
    normals: ArrayLike | None = None,
    uvs: ArrayLike | None = None,
    colors: ArrayLike | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> ReducedMesh:
    """One level of a mesh of arrays, for a `max_deviation`, `distance`, `ratio` or number of `triangles`.

    `colors` are linear RGBA, as floats.
    """
    groups = _core.LodSettings(), _core.Resources()
    _settings.apply(settings, *groups)
    positions = shaped("positions", positions, np.float64, None, 3)

    def optional(name: str, values: ArrayLike | None, width: int) -> NDArray[Any] | None:
        return None if values is None else shaped(name, values, np.float32, len(positions), width)

    triangles = whole_numbers("triangles", shaped("triangles", faces, None, None, 3), np.uint32)
    attributes = optional("normals", normals, 3), optional("uvs", uvs, 2), optional("colors", colors, 4)
    return ReducedMesh(_core.reduce(positions, triangles, *attributes, *groups, progress))


def proxy(source: Source, output: Path | None = None, *, progress: Progress | None = None, **settings: Any) -> Proxy:
    """One textured mesh in place of all the source's meshes, for a `screen_size` or a `distance`."""
    own = _core.ProxySettings()
    scene = _scene_of(source, output, settings, own)
    result = Proxy(_core.make_proxy(scene._core, own, progress), scene.up)
    if output is not None:
        result.save(output)
    return result


def collider(
    source: Source, output: Path | None = None, *, progress: Progress | None = None, **settings: Any
) -> Collider:
    """A collision mesh of the source's points and splats. With no settings of its own, stored ones are used."""
    own = _core.ColliderSettings()
    scene = _scene_of(source, output, settings, own)
    result = Collider(_core.make_collider(scene._core, own, progress), scene.up)
    if output is not None:
        result.save(output)
    return result
