import enum
import pathlib
from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any

from numpy.typing import NDArray

type _Path = str | PathLike[str]
type _Array = NDArray[Any] | None
type _Progress = Callable[[str, float], object] | None

version: str

class Error(RuntimeError): ...
class UsageError(Error, ValueError): ...

class SettingInfo:
    name: str
    form: str
    help: str
    value: str
    is_list: bool

class _Group:
    def describe(self) -> list[SettingInfo]: ...
    def set(self, name: str, text: str, /) -> None: ...

class Resources(_Group): ...
class LoadSettings(_Group): ...
class Settings(_Group): ...
class ObjectSettings(_Group): ...
class Shot(_Group): ...
class Light(_Group): ...

def nearest_name(name: str, known: list[str], /) -> str: ...

class Info:
    kind: str
    up: str
    count: int
    min: list[float]
    max: list[float]
    up_is_stated: bool
    crs: str
    attributes: list[str]
    notes: list[str]

class Asset:
    def info(self) -> Info: ...
    def name(self) -> str: ...

class Material:
    base_color: Sequence[float]
    emission: Sequence[float]
    metallic: float
    roughness: float
    double_sided: bool
    unlit: bool

def load(inputs: list[_Path], settings: LoadSettings, resources: Resources, progress: _Progress, /) -> Asset: ...
def import_asset(
    inputs: list[_Path], output: _Path, settings: LoadSettings, resources: Resources, progress: _Progress, /
) -> Asset: ...
def inspect(input: _Path, settings: LoadSettings, resources: Resources, /) -> Info: ...
def make_points(
    positions: _Array, colors: _Array, intensities: _Array, classes: _Array, normals: _Array, resources: Resources
) -> Asset: ...
def live_splats(columns: Callable[[], dict[str, Any]], antialiased: bool, /) -> Asset: ...
def make_splats(
    positions: _Array,
    scales: _Array,
    rotations: _Array,
    opacities: _Array,
    sh: _Array,
    sh_degree: int,
    antialiased: bool,
    resources: Resources,
    /,
) -> Asset: ...
def make_mesh(
    positions: _Array,
    triangles: _Array,
    normals: _Array,
    uvs: _Array,
    colors: _Array,
    texture: _Array,
    material: Material,
    levels: bool,
    resources: Resources,
) -> Asset: ...

class Camera:
    projection: str
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    near: float
    far: float
    distortion: Sequence[float]
    readout: float
    @staticmethod
    def of(shot: Shot, /) -> Camera: ...
    def project(self, points: NDArray[Any], /) -> NDArray[Any]: ...
    def directions(self, pixels: NDArray[Any], /) -> NDArray[Any]: ...

class PosedCamera:
    camera: Camera
    pose: list[list[float]]
    name: str

def load_cameras(path: _Path, /) -> list[PosedCamera]: ...
def look_at(eye: Sequence[float], target: Sequence[float], up: str, /) -> list[list[float]]: ...

class ColorFormat(enum.Enum):
    srgb8 = 0
    linear = 1
    none = 2

class Outputs:
    color: ColorFormat
    depth: bool
    normals: bool
    labels: bool
    filled: bool
    ambient_occlusion: bool
    range: bool
    into: list[Destination]

class Content(enum.Enum):
    color = 0
    depth = 1
    normals = 2
    labels = 3
    filled = 4
    ambient_occlusion = 11
    range = 5
    intensity = 6

class Destination:
    content: Content

class Lent:
    shape: list[int]
    dtype: str
    def __init__(self, array: object, /) -> None: ...
    def for_output(self, content: Content, /) -> Destination: ...

class Pictures:
    count: int
    height: int
    width: int
    channels: int
    dtype: str
    on_gpu: bool
    def on_host(self) -> Pictures: ...
    def save(self, path: _Path, index: int, /) -> None: ...
    def used_on(self, stream: int, /) -> Pictures: ...
    def numpy(self, shape: Sequence[int], /) -> NDArray[Any]: ...
    def exchange(self, shape: Sequence[int], /) -> Any: ...

class ViewStats:
    points: int
    splats: int
    triangles: int
    pixel_error: float
    culled: dict[str, dict[str, int]]

class RoomCell(_Group): ...
class Portal(_Group): ...
class ViewCells(_Group): ...

class VisibleSet:
    objects: list[Object]
    boxes: list[bool]

class VisibilityReport:
    cells: list[int]
    cell_size: list[float]
    pages: int
    mean_visible_share: float
    file: _Path
    bytes: int

class Frame:
    color: Pictures
    depth: Pictures
    normals: Pictures
    labels: Pictures
    filled: Pictures
    ambient_occlusion: Pictures
    range: Pictures
    views: list[ViewStats]
    milliseconds: float
    passes: int
    pages_read: int
    resident_bytes: int
    splats_over_capacity: int

class TrajectorySettings(_Group): ...
class Simulation(_Group): ...
class LidarSettings(_Group): ...

class Trajectory:
    def __init__(self, times: list[float], poses: NDArray[Any], /) -> None: ...
    @staticmethod
    def load(path: _Path, settings: TrajectorySettings, /) -> Trajectory: ...
    def times(self) -> list[float]: ...
    def at(self, time: float, /) -> list[list[float]]: ...
    def mounted(self, pose: list[list[float]], /) -> Trajectory: ...

class Lidar(LidarSettings):
    beams: list[list[float]]
    firing_rate: float
    @staticmethod
    def load(preset_or_file: _Path, /) -> Lidar: ...
    @staticmethod
    def presets() -> list[str]: ...
    def copy(self) -> Lidar: ...
    def set_pattern(self, directions: NDArray[Any], rings: int, /) -> None: ...
    def ring_count(self) -> int: ...
    def column_count(self) -> int: ...

class Sensor(_Group):
    name: str
    outputs: list[str]
    camera: Camera | None
    lidar: Lidar | None

class RayStats:
    milliseconds: float
    passes: int
    pages_read: int
    resident_bytes: int

class Sweep(RayStats):
    range_image: Pictures
    intensity_image: Pictures
    label_image: Pictures
    xyz: Pictures
    range: Pictures
    intensity: Pictures
    ring: Pictures
    time: Pictures
    label: Pictures
    return_index: Pictures
    starts: list[int]
    def save(self, path: _Path, index: int, /) -> None: ...

class RayHits(RayStats):
    range: Pictures
    intensity: Pictures
    label: Pictures

class Object:
    def trajectory(self) -> Trajectory | None: ...
    def set_trajectory(self, trajectory: Trajectory | None, /) -> None: ...
    def asset(self) -> Asset: ...
    def pose(self) -> list[list[float]]: ...
    def set_pose(self, pose: list[list[float]], /) -> None: ...
    def settings(self) -> ObjectSettings: ...
    def set_settings(self, settings: ObjectSettings, /) -> None: ...
    def identity(self) -> int: ...

class LightReport:
    surfels: int
    receivers: int
    surfel_size: float
    was_baked: bool
    milliseconds: float

class Scene:
    def __init__(self, resources: Resources, /) -> None: ...
    def add(self, asset: Asset, settings: ObjectSettings, pose: list[list[float]] | None, /) -> Object: ...
    def add_input(self, input: _Path, settings: LoadSettings, /) -> list[Object]: ...
    def remove(self, object: Object, /) -> None: ...
    def objects(self) -> list[Object]: ...
    def settings(self) -> Settings: ...
    def set_settings(self, settings: Settings, /) -> None: ...
    def lights(self) -> list[Light]: ...
    def set_lights(self, lights: list[Light], /) -> None: ...
    def shot(self) -> Shot: ...
    def up(self) -> str: ...
    def notes(self) -> list[str]: ...
    def device_name(self) -> str: ...
    def compose(self, shot: Shot, /) -> PosedCamera: ...
    def render(self, camera: Camera, poses: NDArray[Any], outputs: Outputs, settings: Settings, /) -> Frame: ...
    def render_along(
        self, camera: Camera, trajectory: Trajectory, times: list[float], outputs: Outputs, settings: Settings, /
    ) -> Frame: ...
    def scan(
        self, lidar: Lidar, poses: NDArray[Any], points: bool, into: list[Destination], settings: Settings, /
    ) -> Sweep: ...
    def scan_along(
        self,
        lidar: Lidar,
        trajectory: Trajectory,
        times: list[float],
        points: bool,
        into: list[Destination],
        settings: Settings,
        /,
    ) -> Sweep: ...
    def cast_rays(
        self,
        origins: NDArray[Any],
        directions: NDArray[Any],
        min_range: float,
        max_range: float,
        time: float | None,
        settings: Settings,
        /,
    ) -> RayHits: ...
    def cells(self) -> list[RoomCell]: ...
    def portals(self) -> list[Portal]: ...
    def set_cells(self, cells: list[RoomCell], portals: list[Portal], /) -> None: ...
    def set_portal_open(self, name: str, open: bool, /) -> None: ...
    def visible(self, camera: Camera, pose: list[list[float]], boxes: NDArray[Any], /) -> VisibleSet: ...
    def visible_from(self, low: list[float], high: list[float], boxes: NDArray[Any], /) -> VisibleSet: ...
    def render_culling(
        self, camera: Camera, pose: list[list[float]], observer: Camera, at: list[list[float]], settings: Settings, /
    ) -> Frame: ...
    def bake_visibility(self, path: _Path, cells: ViewCells, progress: _Progress, /) -> VisibilityReport: ...
    def load_visibility(self, path: _Path, /) -> bool: ...
    def sensors(self) -> list[Sensor]: ...
    def set_sensors(self, sensors: list[Sensor], /) -> None: ...
    def simulate(
        self, trajectory: Trajectory, output: _Path, simulation: Simulation, progress: _Progress, /
    ) -> dict[str, Any]: ...
    def save(self, path: _Path, /) -> None: ...
    def export_to(self, path: _Path, /) -> list[str]: ...
    def export_lit(self, path: _Path, /) -> list[str]: ...
    def export_surfels(self, path: _Path, /) -> None: ...
    def compute_light(self, progress: _Progress, /) -> LightReport: ...
    def bake_light(self, path: _Path | None, progress: _Progress, /) -> LightReport: ...
    def light_file(self) -> pathlib.Path: ...
    def set_light_file(self, path: _Path, /) -> None: ...

class LodSettings(_Group): ...
class ProxySettings(_Group): ...
class ColliderSettings(_Group): ...

class MeshData:
    def positions(self) -> _Array: ...
    def triangles(self) -> _Array: ...
    def normals(self) -> _Array: ...
    def uvs(self) -> _Array: ...
    def colors(self) -> _Array: ...
    def asset(self) -> Asset: ...
    def save(self, path: _Path, up: str, /) -> None: ...

class ReducedMesh:
    mesh: MeshData
    deviation: float

class Collider:
    mesh: MeshData
    spacing: float

class Proxy:
    mesh: MeshData
    diameter: float
    switch_distance: float
    screen_size: int
    texture_size: int

def check_mesh_name(path: _Path, inputs: list[_Path], /) -> None: ...
def write_lods(
    input: _Path,
    output: _Path,
    settings: LodSettings,
    reading: LoadSettings,
    resources: Resources,
    progress: _Progress,
    /,
) -> str: ...
def write_scene_lods(scene: Scene, output: _Path, settings: LodSettings, progress: _Progress, /) -> str: ...
def reduce(
    positions: _Array,
    triangles: _Array,
    normals: _Array,
    uvs: _Array,
    colors: _Array,
    settings: LodSettings,
    resources: Resources,
    progress: _Progress,
    /,
) -> ReducedMesh: ...
def make_proxy(scene: Scene, settings: ProxySettings, progress: _Progress, /) -> Proxy: ...
def make_collider(scene: Scene, settings: ColliderSettings, progress: _Progress, /) -> Collider: ...
def import_with_collider(
    inputs: list[_Path],
    output: _Path,
    collider: ColliderSettings,
    settings: LoadSettings,
    resources: Resources,
    progress: _Progress,
    /,
) -> Asset: ...

class ViewerSettings(_Group): ...

class Viewer:
    def __init__(self, scene: Scene, settings: ViewerSettings, /) -> None: ...
    def url(self) -> str: ...
    def port(self) -> int: ...
    def open_browser(self) -> bool: ...
    def close(self) -> None: ...
