"""Pictures and sensor data from point clouds, Gaussian splats and meshes."""

from scanlight._assets import Asset, Info, Mesh, Points, Splats, import_asset, info, load
from scanlight._camera import Camera, PosedCamera, load_cameras, look_at
from scanlight._core import Error, UsageError
from scanlight._core import version as __version__
from scanlight._frame import Frame
from scanlight._lidar import Hits, Lidar, Sweep
from scanlight._live import LiveSplats
from scanlight._outputs import DeviceArray
from scanlight._rig import Trajectory
from scanlight._scene import Object, Scene

__all__ = [
    "Asset",
    "Camera",
    "DeviceArray",
    "Error",
    "Frame",
    "Hits",
    "Info",
    "Lidar",
    "LiveSplats",
    "Mesh",
    "Object",
    "Points",
    "PosedCamera",
    "Scene",
    "Splats",
    "Sweep",
    "Trajectory",
    "UsageError",
    "__version__",
    "import_asset",
    "info",
    "load",
    "load_cameras",
    "look_at",
]
