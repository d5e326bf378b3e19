"""Cells and portals, visible sets, and asking what may be seen."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scanlight import _core, _settings
from scanlight._arrays import shaped
from scanlight._assets import Path
from scanlight._camera import Camera
from scanlight._frame import Frame
from scanlight._object import Object


class VisibleSet(NamedTuple):
    """What may be seen. It may hold more than is, and never less."""

    objects: list[Object]
    boxes: NDArray[np.bool_]


def _visible_set(core: _core.VisibleSet) -> VisibleSet:
    return VisibleSet([Object(item) for item in core.objects], np.array(core.boxes, bool))


def _boxes(boxes: ArrayLike | None) -> NDArray[np.float64]:
    return np.empty((0, 2, 3)) if boxes is None else shaped("boxes", boxes, float, None, 2, 3)


def _matrix(pose: ArrayLike) -> list[list[float]]:
    rows: list[list[float]] = shaped("pose", pose, float, 4, 4).tolist()
    return rows


class Visibility:
    """The part of a Scene that is about what is hidden."""

    __slots__ = ()
    _core: _core.Scene

    @property
    def cells(self) -> tuple[dict[str, Any], ...]:
        """Rooms, each a dict of `name`, `min`, `max` and `rotation`. Assign a whole sequence to change them."""
        return tuple(_settings.as_dict(cell) for cell in self._core.cells())

    @cells.setter
    def cells(self, cells: Iterable[Mapping[str, object]]) -> None:
        self._core.set_cells(_settings.groups(_core.RoomCell, cells), self._core.portals())

    @property
    def portals(self) -> tuple[dict[str, Any], ...]:
        """The openings of cells, likewise, with `open`."""
        return tuple(_settings.as_dict(portal) for portal in self._core.portals())

    @portals.setter
    def portals(self, portals: Iterable[Mapping[str, object]]) -> None:
        self._core.set_cells(self._core.cells(), _settings.groups(_core.Portal, portals))

    def set_portal_open(self, name: str, open: bool) -> None:
        """Opens or closes every portal of this name, the scene's own or an object's."""
        self._core.set_portal_open(name, bool(open))

    def visible(self, camera: Camera, pose: ArrayLike, boxes: ArrayLike | None = None) -> VisibleSet:
        """The objects, and which of the `boxes` [N, 2, 3], that a pixel of this camera's picture may show."""
        return _visible_set(self._core.visible(camera._to_core(), _matrix(pose), _boxes(boxes)))

    def visible_from(self, region: ArrayLike, boxes: ArrayLike | None = None) -> VisibleSet:
        """The same, along any ray from a point [3], or from anywhere between two corners [2, 3]."""
        corners = np.stack([region, region]) if np.ndim(region) == 1 else region
        low, high = shaped("region", corners, float, 2, 3).tolist()
        return _visible_set(self._core.visible_from(low, high, _boxes(boxes)))

    def render_culling(
        self, camera: Camera, pose: ArrayLike, observer: Camera, observer_pose: ArrayLike, **settings: Any
    ) -> Frame:
        """The observer's picture of what the camera draws, in its colours; what it leaves out is red or grey."""
        group = self._core.settings()
        _settings.apply(settings, group)
        frame = self._core.render_culling(
            camera._to_core(), _matrix(pose), observer._to_core(), _matrix(observer_pose), group
        )
        return Frame(frame, False, {})

    def bake_visibility(
        self, path: Path = "", *, progress: Callable[[str, float], object] | None = None, **settings: Any
    ) -> dict[str, Any]:
        """Finds what may be seen from each cell of a grid, writes it to a file, and uses it from now on.

        By default the file lies beside the first input, where a later Scene of that input finds it.
        """
        report = self._core.bake_visibility(path, _settings.groups(_core.ViewCells, [settings])[0], progress)
        return {
            name: getattr(report, name)
            for name in ("cells", "cell_size", "pages", "mean_visible_share", "bytes", "file")
        }

    def load_visibility(self, path: Path) -> bool:
        """Uses such a file for as long as the scene is as it was then, and says whether it is now."""
        return self._core.load_visibility(path)
