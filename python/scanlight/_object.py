"""An asset's place in a scene."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scanlight import _core, _settings
from scanlight._arrays import shaped
from scanlight._assets import Asset, Path
from scanlight._rig import Trajectory, as_trajectory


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

    @property
    def trajectory(self) -> Trajectory | None:
        """It takes the place of the position; the rotation and scale apply first. A file's name may be assigned."""
        core = self._core.trajectory()
        return None if core is None else Trajectory._from_core(core)

    @trajectory.setter
    def trajectory(self, trajectory: Trajectory | Path | None) -> None:
        self._core.set_trajectory(None if trajectory is None else as_trajectory(trajectory)._core)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Object) and self._core.identity() == other._core.identity()

    def __hash__(self) -> int:
        return self._core.identity()

    def __repr__(self) -> str:
        return f"<scanlight.Object of {self._core.asset().name()!r}>"
