import enum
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
    resources: Resources,
) -> Asset: ...

class Camera:
    is_orthographic: bool
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    near: float
    far: float
    def __init__(
        self,
        orthographic: bool,
        width: int,
        height: int,
        fx: float,
        fy: float,
        cx: float,
        cy: float,
        near: float,
        far: float,
        /,
    ) -> None: ...
    @staticmethod
    def pinhole(width: int, height: int, fov: float, /) -> Camera: ...
    @staticmethod
    def orthographic(width: int, height: int, view_width: float, /) -> Camera: ...

class PosedCamera:
    camera: Camera
    pose: list[list[float]]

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

class Pictures:
    count: int
    height: int
    width: int
    channels: int
    dtype: str
    on_gpu: bool
    def on_host(self) -> Pictures: ...
    def save(self, path: _Path, index: int, /) -> None: ...
    def numpy(self, batched: bool, /) -> NDArray[Any]: ...
    def exchange(self, batched: bool, /) -> Any: ...

class ViewStats:
    points: int
    splats: int
    triangles: int
    pixel_error: float

class Frame:
    color: Pictures
    depth: Pictures
    normals: Pictures
    labels: Pictures
    filled: Pictures
    views: list[ViewStats]
    milliseconds: float
    passes: int
    pages_read: int
    resident_bytes: int

class Object:
    def asset(self) -> Asset: ...
    def pose(self) -> list[list[float]]: ...
    def set_pose(self, pose: list[list[float]], /) -> None: ...
    def settings(self) -> ObjectSettings: ...
    def set_settings(self, settings: ObjectSettings, /) -> None: ...
    def identity(self) -> int: ...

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
    def export_to(self, path: _Path, /) -> list[str]: ...
