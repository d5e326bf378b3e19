"""Pictures and sensor data from point clouds, Gaussian splats and meshes."""

from scanlight._assets import Asset, Info, Mesh, Points, Splats, import_asset, info, load
from scanlight._camera import Camera, PosedCamera, load_cameras, look_at
from scanlight._core import Error, UsageError
from scanlight._core import version as __version__
from scanlight._frame import Frame
from scanlight._lidar import Hits, Lidar, Sweep
from scanlight._live import LiveSplats
from scanlight._mesh_tools import Collider, MeshData, Proxy, ReducedMesh, collider, lod, proxy, reduce
from scanlight._object import Object
from scanlight._outputs import DeviceArray
from scanlight._rig import Trajectory
from scanlight._scene import Scene
from scanlight._viewer import Viewer
from scanlight._visibility import VisibleSet

__all__ = [
    "Asset",
    "Camera",
    "Collider",
    "DeviceArray",
    "Error",
    "Frame",
    "Hits",
    "Info",
    "Lidar",
    "LiveSplats",
    "Mesh",
    "MeshData",
    "Object",
    "Points",
    "PosedCamera",
    "Proxy",
    "ReducedMesh",
    "Scene",
    "Splats",
    "Sweep",
    "Trajectory",
    "UsageError",
    "Viewer",
    "VisibleSet",
    "__version__",
    "collider",
    "import_asset",
    "info",
    "load",
    "load_cameras",
    "lod",
    "look_at",
    "proxy",
    "reduce",
]
