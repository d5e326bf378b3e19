"""What a render gives."""

import pathlib
import tempfile
import warnings
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from scanlight import _core
from scanlight._assets import Path
from scanlight._outputs import DeviceArray, as_array, shape_of


def output_kinds(size: tuple[int, ...], linear: bool) -> dict[str, tuple[str, tuple[int, ...]]]:
    """The type and shape of each output."""
    return {
        "color": ("float32" if linear else "uint8", (*size, 3)),
        "depth": ("float32", size),
        "range": ("float32", size),
        "normals": ("float32", (*size, 3)),
        "labels": ("uint16", size),
        "filled": ("uint8", size),
        "ambient_occlusion": ("float32", size),
    }


class Frame:
    """The outputs of one view, or of a batch with a leading axis. They stay valid for as long as they are held."""

    def __init__(self, core: _core.Frame, batched: bool, out: Mapping[str, Any]) -> None:
        self._core, self._batched = core, batched
        vars(self).update(out)  # The caller's own arrays take the place of those properties.
        if over := core.splats_over_capacity:
            warnings.warn(f"a count of live splats is {over} over their capacity, and was clamped.", stacklevel=3)

    def _array(self, pictures: _core.Pictures, name: str) -> NDArray[Any] | DeviceArray:
        if pictures.count == 0:
            raise _core.UsageError(f"the output {name} was not rendered. Ask render() for it.")
        return as_array(pictures, shape_of(pictures, self._batched))

    @cached_property
    def color(self) -> NDArray[Any] | DeviceArray:
        """[H, W, 3]: uint8 sRGB, or float32 if rendered with color="linear"."""
        return self._array(self._core.color, "color")

    @cached_property
    def depth(self) -> NDArray[Any] | DeviceArray:
        """[H, W] float32 metres along the optical axis; infinite where nothing is hit."""
        return self._array(self._core.depth, "depth")

    @cached_property
    def range(self) -> NDArray[Any] | DeviceArray:
        """[H, W] float32 metres along the ray; infinite where nothing is hit."""
        return self._array(self._core.range, "range")

    @cached_property
    def normals(self) -> NDArray[Any] | DeviceArray:
        """[H, W, 3] float32 unit vectors in the world's axes that face the camera; zero where nothing is hit."""
        return self._array(self._core.normals, "normals")

    @cached_property
    def labels(self) -> NDArray[Any] | DeviceArray:
        """[H, W] uint16; 0 where nothing is hit."""
        return self._array(self._core.labels, "labels")

    @cached_property
    def filled(self) -> NDArray[Any] | DeviceArray:
        """[H, W] uint8; 255 where a hole among solid points was filled."""
        return self._array(self._core.filled, "filled")

    @cached_property
    def ambient_occlusion(self) -> NDArray[Any] | DeviceArray:
        """[H, W] float32, from 0 where a surface is enclosed to 1 where it is open or nothing is hit."""
        return self._array(self._core.ambient_occlusion, "ambient_occlusion")

    @property
    def stats(self) -> dict[str, Any]:
        """The time and work of the call, with a batch's counts summed and its largest `pixel_error`."""
        core, views = self._core, self._core.views
        culled = [view.culled for view in views]
        return {
            "ms": core.milliseconds,
            "drawn": {kind: sum(getattr(view, kind) for view in views) for kind in ("points", "splats", "triangles")},
            "culled": {
                culler: {level: sum(one[culler][level] for one in culled) for level in levels}
                for culler, levels in culled[0].items()
            },
            "pixel_error": max(view.pixel_error for view in views),
            "passes": core.passes,
            "pages_read": core.pages_read,
            "resident_bytes": core.resident_bytes,
            "splats_over_capacity": core.splats_over_capacity,
        }

    def _repr_png_(self) -> bytes | None:
        """For notebooks: the colour of the first view."""
        if self._core.color.count == 0:
            return None
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder, "frame.png")
            self.save(path)
            return path.read_bytes()

    def save(
        self,
        color: Path | None = None,
        *,
        depth: Path | None = None,
        range: Path | None = None,
        normals: Path | None = None,
        labels: Path | None = None,
        filled: Path | None = None,
        ambient_occlusion: Path | None = None,
        index: int = 0,
    ) -> None:
        """Writes the pictures of one view, as the command line does."""
        core = self._core
        paths = color, depth, range, normals, labels, filled, ambient_occlusion
        outputs = core.color, core.depth, core.range, core.normals, core.labels, core.filled, core.ambient_occlusion
        for pictures, path in zip(outputs, paths, strict=True):
            if path is not None:
                pictures.save(path, index)
