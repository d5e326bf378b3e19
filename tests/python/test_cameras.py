import json
import struct
from pathlib import Path

import numpy as np
import pytest
from rigs import moved, off_the_walls, pixel_centres, pose_of, write_room
from samples import picture

import scanlight as sl

POINTS = np.random.default_rng(0).uniform((-2, -1.5, 3), (2, 1.5, 6), (50, 3))
RATIONAL = (-0.2, 0.05, 0.001, -0.002, 0.01, 0.1, -0.02, 0.003)
FISHEYE = (-0.03, 0.004, -0.001, 0.0001)
XYZW, SHIFT = np.array([0.1, -0.3, 0.2, 0.9]) / np.sqrt(0.95), (0.5, -1.0, 2.0)
CAMERA_FROM_WORLD = pose_of(SHIFT, XYZW)


def opencv_project(points, fx, fy, cx, cy, distortion=(), fisheye=False):
    """OpenCV's documented formulas, in whichever pixel convention cx and cy have."""
    x, y = points[:, 0] / points[:, 2], points[:, 1] / points[:, 2]
    r2 = x * x + y * y
    if fisheye:
        theta = np.arctan(np.sqrt(r2))
        scale = theta * (1 + sum(k * theta ** (2 * i + 2) for i, k in enumerate(distortion))) / np.sqrt(r2)
        return np.column_stack([fx * x * scale + cx, fy * y * scale + cy])
    k1, k2, p1, p2, k3, k4, k5, k6 = (*distortion, *[0] * 8)[:8]
    scale = (1 + k1 * r2 + k2 * r2**2 + k3 * r2**3) / (1 + k4 * r2 + k5 * r2**2 + k6 * r2**3)
    u, v = x * scale + 2 * p1 * x * y + p2 * (r2 + 2 * x * x), y * scale + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y
    return np.column_stack([fx * u + cx, fy * v + cy])


def reprojected(view):
    return view.camera.project(moved(np.linalg.inv(view.pose) @ np.linalg.inv(CAMERA_FROM_WORLD), POINTS))


def write_colmap(model, number, parameters, binary):
    Path("sparse/0").mkdir(parents=True)
    pose = (XYZW[3], *XYZW[:3], *SHIFT)
    if binary:
        Path("sparse/0/cameras.bin").write_bytes(
            struct.pack(f"<QIiQQ{len(parameters)}d", 1, 7, number, 64, 48, *parameters)
        )
        images = [
            struct.pack("<I7dI", i, *pose, 7) + name + struct.pack("<BQ", 0, seen) + bytes(24 * seen)
            for i, name, seen in ((9, b"b c.jpg", 0), (3, b"a.jpg", 2))
        ]
        Path("sparse/0/images.bin").write_bytes(struct.pack("<Q", 2) + b"".join(images))
    else:
        numbers = " ".join(map(str, pose))
        Path("sparse/0/cameras.txt").write_text(f"# Cameras\n7 {model} 64 48 {' '.join(map(str, parameters))}\n")
        Path("sparse/0/images.txt").write_text(f"# Images\n9 {numbers} 7 b c.jpg\n\n3 {numbers} 7 a.jpg\n1.5 2.5 -1\n")


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(
    ("model", "number", "focal", "distortion"),
    [
        ("SIMPLE_PINHOLE", 0, (50,), ()),
        ("PINHOLE", 1, (50, 52), ()),
        ("SIMPLE_RADIAL", 2, (50,), RATIONAL[:1]),
        ("RADIAL", 3, (50,), RATIONAL[:2]),
        ("OPENCV", 4, (50, 52), RATIONAL[:4]),
        ("OPENCV_FISHEYE", 5, (50, 52), FISHEYE),
        ("FULL_OPENCV", 6, (50, 52), RATIONAL),
        ("RADIAL_FISHEYE", 9, (50,), FISHEYE[:2]),
    ],
)
def test_colmap_models_reproject(model, number, focal, distortion, binary):
    write_colmap(model, number, (*focal, 31, 25, *distortion), binary)
    views = sl.load_cameras(".")
    assert [view.name for view in views] == ["a.jpg", "b c.jpg"]
    expected = opencv_project(POINTS, focal[0], focal[-1], 31, 25, distortion, "FISHEYE" in model)
    np.testing.assert_allclose(reprojected(views[1]), expected, atol=1e-6)
    np.testing.assert_allclose(views[0].camera.directions(expected), POINTS / np.linalg.norm(POINTS, axis=1)[:, None])


def test_nerfstudio_and_3dgs_files_reproject():
    pose = np.linalg.inv(CAMERA_FROM_WORLD)
    frame = {"file_path": "images/a.png", "transform_matrix": (pose @ np.diag([1, -1, -1, 1])).tolist()}
    lens = {"w": 64, "h": 48, "fl_x": 50, "fl_y": 52, "cx": 31, "cy": 25, "k1": -0.2, "p2": 0.001}
    Path("transforms.json").write_text(json.dumps(lens | {"frames": [frame, frame | {"fl_x": 40}]}))
    for view, fx in zip(sl.load_cameras("transforms.json"), (50, 40), strict=True):
        np.testing.assert_allclose(reprojected(view), opencv_project(POINTS, fx, 52, 31, 25, (-0.2, 0, 0, 0.001)))

    place = {"position": pose[:3, 3].tolist(), "rotation": pose[:3, :3].tolist()}
    Path("cameras.json").write_text(
        json.dumps([{"img_name": "a", "width": 64, "height": 48, "fx": 50, "fy": 52} | place])
    )
    np.testing.assert_allclose(reprojected(sl.load_cameras("cameras.json")[0]), opencv_project(POINTS, 50, 52, 32, 24))


ROS = """image_width: 64
image_height: 48
camera_matrix: {rows: 3, cols: 3, data: [50, 0, 31, 0, 52, 25, 0, 0, 1]}
distortion_model: equidistant
distortion_coefficients: {rows: 1, cols: 4, data: [-0.03, 0.004, -0.001, 0.0001]}
"""
OPENCV = """%YAML:1.0
---
image_width: 64
image_height: 48
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 5.0e+01, 0., 31., 0.,
       52., 25., 0., 0., 1. ]
distortion_coefficients: !!opencv-matrix
   rows: 5
   cols: 1
   dt: d
   data: [ -0.2, 0.05, 0.001, -0.002, 0.01 ]
"""


@pytest.mark.parametrize(
    ("text", "distortion"), [(ROS, FISHEYE), (OPENCV, RATIONAL[:5]), (OPENCV.replace("---\n", ""), RATIONAL[:5])]
)
def test_calibrations_move_pixel_centres_to_half_integers(cli, text, distortion):
    Path("lens.yaml").write_text(text)
    camera = sl.Camera.load("lens.yaml")
    np.testing.assert_allclose(
        camera.project(POINTS) - 0.5, opencv_project(POINTS, 50, 52, 31, 25, distortion, text == ROS)
    )
    cli(
        "render",
        write_room(),
        "--up",
        "z",
        "--calibration",
        "lens.yaml",
        "--eye",
        "0,0,0",
        "--target",
        "1,0,0",
        "--range",
        "r.npy",
    )
    points = camera.directions(pixel_centres(camera)) * np.load("r.npy").reshape(-1, 1)
    assert np.percentile(off_the_walls(moved(sl.look_at((0, 0, 0), (1, 0, 0)), points)), 80) < 1e-4


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[50,", "[-50,", "line 3: the camera matrix"),
        ("equidistant", "kb", "line 4: the model"),
        ("48", "4.5", "line 2"),
    ],
)
def test_a_bad_calibration_is_refused_with_its_line(cli, old, new, words):
    Path("lens.yaml").write_text(ROS.replace(old, new))
    assert f"lens.yaml: {words}" in cli.error("render", write_room(), "--calibration", "lens.yaml", "-o", "v.png")
    assert not Path("v.png").exists()


def test_the_command_renders_every_camera_of_a_file(cli):
    write_colmap("PINHOLE", 1, (50, 52, 31, 25), binary=False)
    command = ["render", write_room(), "--up", "z", "--cameras", "sparse/0/images.txt"]
    cli(*command, "-o", "views", "--depth", "views", "--range", "range/{}.exr", "--stats", "stats.json")
    assert sorted(path.name for path in Path("views").iterdir()) == ["a.npy", "a.png", "b c.npy", "b c.png"]
    assert Path("range/a.exr").exists()
    assert len(json.loads(Path("stats.json").read_text())["frames"]) == 2
    frame = sl.Scene("room.obj", up="z").render(*sl.load_cameras("sparse")[0][:2])
    np.testing.assert_array_equal(picture("views/a.png"), frame.color)
    np.testing.assert_array_equal(np.load("views/a.npy"), frame.depth)

    assert "is a folder" in cli.error(*command, "-o", "view.png", status=2)
    Path("sparse/0/cameras.txt").write_text("1 PINHOLE 64 48 50 52 31 25\n")
    assert "images.txt: line 2: there is no camera 7" in cli.error(*command, "-o", "other")
    assert not Path("other").exists()


def test_a_panorama_has_forward_in_the_middle_and_right_to_the_right():
    camera = sl.Camera.equirectangular(360, 180)
    np.testing.assert_allclose(camera.project([(0, 0, 1), (1, 0, 0), (0, -1, 1)]), [(180, 90), (270, 90), (180, 45)])


def test_pixels_beyond_the_fold_of_a_lens_are_empty(device):
    camera = sl.Camera.pinhole(200, 150, fov=100, distortion=[-0.2])
    frame = sl.Scene(write_room(), up="z", device=device).render(camera, np.eye(4))
    shown = np.isfinite(camera.directions(pixel_centres(camera))[:, 0]).reshape(150, 200)
    assert 0.4 < shown.mean() < 0.6
    assert (np.isfinite(frame.depth) == shown).mean() > 0.998
    assert (np.asarray(frame.color)[np.isinf(frame.depth)] == 0).all()


def test_real_colmap_points_land_where_they_were_observed(data, device):
    folder = data / "sensors/colmap_maupertuis"
    rows = [line.split() for line in (folder / "points3D.txt").read_text().splitlines() if line[0] != "#"]
    points, stated = {int(r[0]): np.array(r[1:4], float) for r in rows}, np.mean([float(r[7]) for r in rows])
    lines = [line.split() for line in (folder / "images.txt").read_text().splitlines() if line[0] != "#"]
    observed = {
        head[9]: np.array(seen, float).reshape(-1, 3) for head, seen in zip(lines[::2], lines[1::2], strict=True)
    }
    scene = sl.Scene(folder / "points3D.txt", device=device, points="points", point_size=1, pixel_error=0)
    errors, drawn = {}, []
    for camera, pose, name in sl.load_cameras(folder):
        seen = observed[name][observed[name][:, 2] >= 0]
        pixels = camera.project(moved(np.linalg.inv(pose), np.array([points[i] for i in seen[:, 2]])))
        for i, error in zip(seen[:, 2], np.linalg.norm(pixels - seen[:, :2], axis=1), strict=True):
            errors.setdefault(i, []).append(error)
        drawn.extend(np.isfinite(scene.render(camera, pose).depth)[pixels[:, 1].astype(int), pixels[:, 0].astype(int)])
    mean = np.mean([np.mean(each) for each in errors.values()])
    print(f"{mean:.4f} px, where COLMAP states {stated:.4f}; {np.mean(drawn):.4f} are drawn in that very pixel")
    assert mean < stated + 0.01
    assert np.mean(drawn) > 0.95


def test_a_real_nerf_camera_looks_at_the_origin(data):
    camera, pose, _ = sl.load_cameras(data / "sensors/nerf_transforms.json")[0]
    np.testing.assert_allclose(camera.project([np.linalg.inv(pose)[:3, 3]]), [(25, 25)], atol=0.01)
