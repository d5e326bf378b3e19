"""Pictures and sensor data from point clouds, Gaussian splats and meshes."""

from scanlight._assets import Asset, Info, Mesh, Points, Splats, import_asset, info, load
from scanlight._camera import Camera, look_at
from scanlight._core import Error, UsageError
from scanlight._core import version as __version__
from scanlight._frame import DeviceArray, Frame
from scanlight._scene import Object, Scene

__all__ = [
    "Asset",
    "Camera",
    "DeviceArray",
    "Error",
    "Frame",
    "Info",
    "Mesh",
    "Object",
    "Points",
    "Scene",
    "Splats",
    "UsageError",
    "__version__",
    "import_asset",
    "info",
    "load",
    "look_at",
]
