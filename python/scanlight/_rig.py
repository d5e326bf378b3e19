"""Trajectories, and the sensors that ride along them."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scanlight import _core, _settings
from scanlight._arrays import shaped
from scanlight._assets import Path
from scanlight._camera import Camera
from scanlight._lidar import Lidar, as_lidar


class Trajectory:
    """Poses [N, 4, 4] at rising times in seconds."""

    def __init__(self, times: ArrayLike, poses: ArrayLike) -> None:
        self._core = _core.Trajectory(
            shaped("times", times, float, None).tolist(), shaped("poses", poses, float, None, 4, 4)
        )

    @classmethod
    def load(cls, path: Path, **settings: Any) -> Self:
        """Reads TUM, KITTI or CSV."""
        group = _core.TrajectorySettings()
        _settings.apply(settings, group)
        return cls._from_core(_core.Trajectory.load(path, group))

    @classmethod
    def _from_core(cls, core: _core.Trajectory) -> Self:
        made = cls.__new__(cls)
        made._core = core
        return made

    @property
    def times(self) -> NDArray[np.float64]:
        return np.array(self._core.times())

    def at(self, time: ArrayLike) -> NDArray[np.float64]:
        """The pose at a time, or at each of several: along straight lines and great circles, and still at the ends."""
        times = np.asarray(time, float)
        return np.array([self._core.at(each) for each in times.flat]).reshape(*times.shape, 4, 4)

    def mounted(self, rig_from_sensor: ArrayLike) -> Self:
        """That of something fixed to whatever follows this one."""
        return self._from_core(self._core.mounted(shaped("rig_from_sensor", rig_from_sensor, float, 4, 4).tolist()))

    def __repr__(self) -> str:
        times = self._core.times()
        return f"<scanlight.Trajectory of {len(times)} poses, from {times[0]} to {times[-1]} s>"


def as_trajectory(trajectory: Trajectory | Path) -> Trajectory:
    return trajectory if isinstance(trajectory, Trajectory) else Trajectory.load(trajectory)


class Stations:
    """Where a sensor stands for one capture or for a batch: at poses, or at times along a trajectory."""

    def __init__(self, pose: ArrayLike | Trajectory, at: ArrayLike | None) -> None:
        self.trajectory: _core.Trajectory | None = None
        self.batch: tuple[int, ...]
        if at is not None:
            self.trajectory = (
                pose if isinstance(pose, Trajectory) else Trajectory([0], [shaped("pose", pose, float, 4, 4)])
            )._core
            self.times: list[float] = shaped("at", np.atleast_1d(at), float, None).tolist()
            self.batch = np.shape(at)
        elif isinstance(pose, Trajectory):
            raise _core.UsageError("give the time or times along the trajectory, as at=.")
        else:
            self.batch = (len(np.asarray(pose)),) if np.ndim(pose) == 3 else ()
            self.poses = shaped("pose", pose, np.float64, *(None,) * len(self.batch), 4, 4).reshape(-1, 4, 4)


def sensor_to_core(
    camera: Camera | Path | None = None, lidar: Lidar | Path | None = None, **settings: Any
) -> _core.Sensor:
    sensor = _core.Sensor()
    scanner = None if lidar is None else as_lidar(lidar)._core.copy()
    _settings.apply(settings, *([sensor] if scanner is None else [sensor, scanner]))
    if scanner is not None:
        sensor.lidar = scanner
    if camera is not None:
        sensor.camera = (camera if isinstance(camera, Camera) else Camera.load(camera))._to_core()
    return sensor


def sensor_from_core(core: _core.Sensor) -> dict[str, Any]:
    sensor = _settings.as_dict(core) | {"name": core.name, "outputs": core.outputs}
    if core.camera is not None:
        sensor["camera"] = Camera._from_core(core.camera)
    if core.lidar is not None:
        sensor["lidar"] = Lidar(core.lidar)
        del sensor["outputs"]
    return sensor
