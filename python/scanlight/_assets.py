"""Assets from files and from arrays."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scanlight import _core, _settings
from scanlight._arrays import levels, rgb, shaped, whole_numbers

type Path = str | PathLike[str]
type Progress = Callable[[str, float], object]

_SH_CONSTANT = 0.28209479177387814


@dataclass(frozen=True)
class Info:
    """What `scanlight info` reports. Bounds are in metres, in the file's axes."""

    kind: str
    count: int
    min: tuple[float, ...]
    max: tuple[float, ...]
    up: str
    up_is_stated: bool
    crs: str | None
    attributes: list[str]
    notes: list[str]


def _to_info(raw: _core.Info) -> Info:
    return Info(
        raw.kind,
        raw.count,
        tuple(raw.min),
        tuple(raw.max),
        raw.up,
        raw.up_is_stated,
        raw.crs or None,
        raw.attributes,
        raw.notes,
    )


class Asset:
    """Points, splats or triangles, ready to draw. It never changes; any number of objects and scenes may share it."""

    def __init__(self, core: _core.Asset) -> None:
        self._core = core

    @property
    def info(self) -> Info:
        return _to_info(self._core.info())

    def __repr__(self) -> str:
        return f"<scanlight.Asset {self._core.name()!r}: {self.info.kind}, count {self.info.count}>"


def _paths(inputs: Path | Iterable[Path]) -> list[Path]:
    return [inputs] if isinstance(inputs, str | PathLike) else list(inputs)


def _groups(settings: dict[str, Any]) -> tuple[_core.LoadSettings, _core.Resources]:
    groups = _core.LoadSettings(), _core.Resources()
    _settings.apply(settings, *groups)
    return groups


def _resources(settings: dict[str, Any]) -> _core.Resources:
    resources = _core.Resources()
    _settings.apply(settings, resources)
    return resources


def load(inputs: Path | Iterable[Path], *, progress: Progress | None = None, **settings: Any) -> Asset:
    """Reads a file, a folder or several tiles as one asset. Takes the settings for reading, `threads` and `memory`."""
    return Asset(_core.load(_paths(inputs), *_groups(settings), progress))


def import_asset(
    inputs: Path | Iterable[Path],
    output: Path,
    *,
    collider: bool | Mapping[str, object] = False,
    progress: Progress | None = None,
    **settings: Any,
) -> Asset:
    """Writes a `.scan` file, out of core, and opens it. `progress(step, fraction)` may raise to cancel.

    With `collider`, which is True or a dict of its settings, the file holds one.
    """
    if isinstance(collider, Mapping) or collider:
        own = _core.ColliderSettings()
        _settings.apply(collider if isinstance(collider, Mapping) else {}, own)
        return Asset(_core.import_with_collider(_paths(inputs), output, own, *_groups(settings), progress))
    return Asset(_core.import_asset(_paths(inputs), output, *_groups(settings), progress))


def info(path: Path, **settings: Any) -> Info:
    """What a file or folder holds, without building an asset of it."""
    return _to_info(_core.inspect(path, *_groups(settings)))


def _optional(name: str, values: ArrayLike | None, *shape: int) -> NDArray[Any] | None:
    return None if values is None else shaped(name, values, np.float32, *shape)


class Points(Asset):
    """A point cloud from arrays, which are copied.

    `colors` are sRGB: integers to 255 or floats to 1. `intensities` are integers to 65535 or floats to 1.
    """

    def __init__(
        self,
        positions: ArrayLike,
        colors: ArrayLike | None = None,
        *,
        intensities: ArrayLike | None = None,
        classes: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        **resources: Any,
    ) -> None:
        positions = shaped("positions", positions, np.float64, None, 3)
        count = len(positions)
        super().__init__(
            _core.make_points(
                positions,
                None if colors is None else levels("colors", rgb("colors", colors, count), np.uint8),
                None
                if intensities is None
                else levels("intensities", shaped("intensities", intensities, None, count), np.uint16),
                None
                if classes is None
                else whole_numbers("classes", shaped("classes", classes, None, count), np.uint8),
                _optional("normals", normals, count, 3),
                _resources(resources),
            )
        )


class Splats(Asset):
    """Gaussian splats from arrays, which are copied.

    `scales` are in metres and `opacities` from 0 to 1, not logarithms and logits. `rotations` are w, x, y, z. Give
    either `colors`, as for Points, or `sh` of shape [N, 1, 4, 9 or 16, 3]. Without `opacities`, they are the
    fourth channel of `colors`.
    """

    def __init__(
        self,
        positions: ArrayLike,
        scales: ArrayLike,
        rotations: ArrayLike,
        opacities: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        *,
        sh: ArrayLike | None = None,
        antialiased: bool = False,
        **resources: Any,
    ) -> None:
        positions = shaped("positions", positions, np.float64, None, 3)
        count = len(positions)
        if opacities is None:
            if colors is None or np.shape(colors)[-1:] != (4,):
                raise _core.UsageError("give opacities, or colors with a fourth channel.")
            alphas = shaped("colors", colors, None, count, 4)[:, 3]
            opacities = alphas if alphas.dtype.kind == "f" else alphas / 255
        if colors is not None and sh is None:
            display = rgb("colors", colors, count)
            sh = ((display.astype(np.float32) if display.dtype.kind == "f" else display / 255) - 0.5)[
                :, None
            ] / _SH_CONSTANT
        elif colors is not None or sh is None:
            raise _core.UsageError("give either colors or sh.")
        sh = shaped("sh", sh, np.float32, count, None, 3)
        if sh.shape[1] not in (1, 4, 9, 16):
            raise _core.UsageError(f"sh must have 1, 4, 9 or 16 coefficients a splat, not {sh.shape[1]}.")
        super().__init__(
            _core.make_splats(
                positions,
                shaped("scales", scales, np.float32, count, 3),
                shaped("rotations", rotations, np.float32, count, 4),
                shaped("opacities", np.ravel(opacities), np.float32, count),
                sh,
                (1, 4, 9, 16).index(sh.shape[1]),
                antialiased,
                _resources(resources),
            )
        )


class Mesh(Asset):
    """Triangles from arrays, which are copied.

    Vertex `colors` and the `texture`, of shape [H, W, 3 or 4], are sRGB as for Points; `base_color` and `emission`
    are linear. The base colour defaults to white under colours or a texture, and otherwise to light grey. Without
    `levels_of_detail` it is far quicker to make, which suits a mesh that changes every frame.
    """

    def __init__(
        self,
        positions: ArrayLike,
        triangles: ArrayLike,
        colors: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        texture: ArrayLike | None = None,
        base_color: Sequence[float] | None = None,
        emission: Sequence[float] = (0, 0, 0),
        metallic: float = 0,
        roughness: float = 1,
        double_sided: bool = True,
        unlit: bool = False,
        levels_of_detail: bool = True,
        **resources: Any,
    ) -> None:
        positions = shaped("positions", positions, np.float64, None, 3)
        count = len(positions)
        material = _core.Material()
        if base_color is not None or colors is not None or texture is not None:
            material.base_color = [
                *rgb("base_color", (1, 1, 1) if base_color is None else base_color, 1)[0].tolist(),
                1,
            ]
        material.emission = shaped("emission", emission, float, 3).tolist()
        material.metallic, material.roughness = metallic, roughness
        material.double_sided, material.unlit = double_sided, unlit
        if texture is not None and uvs is None:
            raise _core.UsageError("a texture needs uvs.")
        super().__init__(
            _core.make_mesh(
                positions,
                whole_numbers("triangles", shaped("triangles", triangles, None, None, 3), np.uint32),
                _optional("normals", normals, count, 3),
                _optional("uvs", uvs, count, 2),
                None if colors is None else _linear_rgba(levels("colors", rgb("colors", colors, count), np.uint8)),
                None if texture is None else _rgba_picture(texture),
                material,
                levels_of_detail,
                _resources(resources),
            )
        )


def _linear_rgba(srgb: NDArray[np.uint8]) -> NDArray[np.float32]:
    encoded = np.arange(256) / 255
    linear = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4).astype(np.float32)
    return np.column_stack([linear[srgb], np.ones(len(srgb), np.float32)])


def _rgba_picture(texture: ArrayLike) -> NDArray[np.uint8]:
    picture = levels("texture", shaped("texture", texture, None, None, None, None), np.uint8)
    if picture.shape[2] == 3:
        picture = np.pad(picture, ((0, 0), (0, 0), (0, 1)), constant_values=255)
    return shaped("texture", picture, np.uint8, None, None, 4)
