"""Times a peer on a scene that scanlight-bench has kept as raw arrays. Runs in the peers' environment.

usage: peers.py open3d|open3d-rays|vtk FOLDER ROW FOCAL
"""

import json
import math
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT = 1920, 1080

type Reader = Callable[[str, str], NDArray[Any]]
type Render = Callable[[NDArray[np.float64]], NDArray[Any]]


def open3d_points(read: Reader, focal: float) -> Render:
    import open3d as o3d

    cloud = o3d.t.geometry.PointCloud(o3d.core.Tensor(read("positions", "f8").astype(np.float32)))
    cloud.point.colors = o3d.core.Tensor(read("colors", "u1").astype(np.float32) / 255)
    intrinsics = o3d.core.Tensor([[focal, 0, WIDTH / 2], [0, focal, HEIGHT / 2], [0, 0, 1]])

    def render(pose: NDArray[np.float64]) -> NDArray[Any]:
        image = cloud.project_to_rgbd_image(WIDTH, HEIGHT, intrinsics, o3d.core.Tensor(np.linalg.inv(pose)), 1.0, 1e6)
        return np.asarray(image.color)

    return render


def open3d_rays(read: Reader, _: float) -> Render:
    """The rays are made once, and only their origin is written for each sweep."""
    import open3d as o3d

    scene = o3d.t.geometry.RaycastingScene()
    scene.add_triangles(
        o3d.core.Tensor(read("positions", "f8").astype(np.float32)), o3d.core.Tensor(read("triangles", "u4"))
    )
    up, around = np.meshgrid(np.radians(np.linspace(-25, 15, 128)), np.arange(2048) * np.pi / 1024, indexing="ij")
    rays = np.zeros((128, 2048, 6), np.float32)
    rays[..., 3:] = np.stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)], -1)

    def render(pose: NDArray[np.float64]) -> NDArray[Any]:
        rays[..., :3] = pose[:3, 3]
        return np.asarray(scene.cast_rays(o3d.core.Tensor.from_numpy(rays))["t_hit"].numpy() < 300)

    return render


def vtk_triangles(read: Reader, focal: float) -> Render:
    os.environ["VTK_DEFAULT_OPENGL_WINDOW"] = "vtkEGLRenderWindow"
    os.environ["EGL_PLATFORM"] = "surfaceless"
    import vtkmodules.vtkRenderingOpenGL2  # noqa: F401  (registers the window)
    from vtkmodules import vtkCommonCore, vtkCommonDataModel, vtkRenderingCore
    from vtkmodules.util import numpy_support

    points, cells, mesh = vtkCommonCore.vtkPoints(), vtkCommonDataModel.vtkCellArray(), vtkCommonDataModel.vtkPolyData()
    points.SetData(numpy_support.numpy_to_vtk(read("positions", "f8").astype(np.float32), deep=True))
    cells.SetData(3, numpy_support.numpy_to_vtkIdTypeArray(read("triangles", "u4").astype(np.int64).ravel(), deep=True))
    mesh.SetPoints(points)
    mesh.SetPolys(cells)
    mesh.GetPointData().SetNormals(numpy_support.numpy_to_vtk(read("normals", "f4"), deep=True))
    mapper, actor = vtkRenderingCore.vtkPolyDataMapper(), vtkRenderingCore.vtkActor()
    mapper.SetInputData(mesh)
    mapper.StaticOn()
    actor.SetMapper(mapper)
    renderer, window = vtkRenderingCore.vtkRenderer(), vtkRenderingCore.vtkRenderWindow()
    renderer.AddActor(actor)
    window.SetOffScreenRendering(True)
    window.SetMultiSamples(0)
    window.SetSize(WIDTH, HEIGHT)
    window.AddRenderer(renderer)
    camera, pixels = renderer.GetActiveCamera(), vtkCommonCore.vtkUnsignedCharArray()
    camera.SetViewAngle(math.degrees(2 * math.atan(HEIGHT / 2 / focal)))

    def render(pose: NDArray[np.float64]) -> NDArray[Any]:
        camera.SetPosition(pose[:3, 3])
        camera.SetFocalPoint(pose[:3, 3] + pose[:3, 2])
        camera.SetViewUp(-pose[:3, 1])
        renderer.ResetCameraClippingRange()
        window.Render()
        window.GetRGBACharPixelData(0, 0, WIDTH - 1, HEIGHT - 1, 1, pixels)
        return np.asarray(numpy_support.vtk_to_numpy(pixels))[:, :3]

    return render


def main() -> None:
    peer, folder, row, focal = sys.argv[1:]

    def read(name: str, dtype: str) -> NDArray[Any]:
        return np.fromfile(Path(folder) / f"{row}.{name}", dtype).reshape(-1, 3)

    poses = np.fromfile(Path(folder) / f"{row}.poses").reshape(-1, 4, 4)
    render = {"open3d": open3d_points, "open3d-rays": open3d_rays, "vtk": vtk_triangles}[peer](read, float(focal))
    if not render(poses[0]).any():
        sys.exit(f"{peer} drew nothing")
    times_ms = []
    for pose in poses:
        start = time.process_time()
        render(pose)
        times_ms.append(1000 * (time.process_time() - start))
    print(json.dumps({"cpu_ms": statistics.median(times_ms)}))


if __name__ == "__main__":
    main()
