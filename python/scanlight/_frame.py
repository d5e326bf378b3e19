"""What a render gives."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from scanlight import _core
from scanlight._assets import Path


class DeviceArray:
    """An array on the GPU. `torch.from_dlpack` and its like take it without a copy; `numpy.asarray` copies it."""

    def __init__(self, pictures: _core.Pictures, batched: bool) -> None:
        self._pictures, self._batched = pictures, batched
        batch = (pictures.count,) if batched else ()
        self.shape = (*batch, pictures.height, pictures.width, *((pictures.channels,) if pictures.channels > 1 else ()))
        self.dtype = np.dtype(pictures.dtype)

    def __dlpack__(self, *, stream: object = None, **options: Any) -> Any:
        del stream  # The pictures were complete when render returned, so no stream has to wait.
        return self._pictures.exchange(self._batched).__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return 2, 0

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an array on the GPU cannot become a NumPy array without a copy.")
        return np.asarray(self.numpy(), dtype)

    def numpy(self) -> NDArray[Any]:
        return self._pictures.on_host().numpy(self._batched)

    def __repr__(self) -> str:
        return f"<scanlight.DeviceArray {self.dtype}{list(self.shape)}>"


class Frame:
    """The outputs of one view, or of a batch with a leading axis. They stay valid for as long as they are held."""

    def __init__(self, core: _core.Frame, batched: bool) -> None:
        self._core, self._batched = core, batched

    def _array(self, pictures: _core.Pictures, name: str) -> NDArray[Any] | DeviceArray:
        if pictures.count == 0:
            raise _core.UsageError(f"the output {name} was not rendered. Ask render() for it.")
        return DeviceArray(pictures, self._batched) if pictures.on_gpu else pictures.numpy(self._batched)

    @cached_property
    def color(self) -> NDArray[Any] | DeviceArray:
        """[H, W, 3]: uint8 sRGB, or float32 if rendered with color="linear"."""
        return self._array(self._core.color, "color")

    @cached_property
    def depth(self) -> NDArray[Any] | DeviceArray:
        """[H, W] float32 metres along the optical axis; infinite where nothing is hit."""
        return self._array(self._core.depth, "depth")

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

    @property
    def stats(self) -> dict[str, Any]:
        """The time and work of the call, with a batch's `drawn` summed and its largest `pixel_error`."""
        core, views = self._core, self._core.views
        return {
            "ms": core.milliseconds,
            "drawn": {kind: sum(getattr(view, kind) for view in views) for kind in ("points", "splats", "triangles")},
            "pixel_error": max(view.pixel_error for view in views),
            "passes": core.passes,
            "pages_read": core.pages_read,
            "resident_bytes": core.resident_bytes,
        }

    def save(
        self,
        color: Path | None = None,
        *,
        depth: Path | None = None,
        normals: Path | None = None,
        labels: Path | None = None,
        filled: Path | None = None,
        index: int = 0,
    ) -> None:
        """Writes the pictures of one view, as the command line does."""
        core = self._core
        paths = color, depth, normals, labels, filled
        for pictures, path in zip((core.color, core.depth, core.normals, core.labels, core.filled), paths, strict=True):
            if path is not None:
                pictures.save(path, index)
