"""Points sampled from meshes, against the meshes' own pictures."""

import re
from pathlib import Path

import numpy as np
import pytest

import scanlight as sl

CAMERA = sl.Camera.pinhole(640, 360, fov=70)
SAMPLINGS = ["even", "random", "varying", "noisy"]


def triangles_of(path, **settings):
    """[N, 3, 3], by way of a PLY export. They are sorted, so that samples do not depend on the order of its pages."""
    sl.Scene(path, lod_limit=0, **settings).export("mesh.ply")
    header, _, body = Path("mesh.ply").read_bytes().partition(b"end_header\n")
    types = {"float": "<f4", "double": "<f8", "uchar": "u1"}
    fields = [(name, types[kind]) for kind, name in re.findall(r"property (\w+) (\w+)\n", header.decode())]
    vertices = np.frombuffer(body, fields, int(re.search(rb"element vertex (\d+)", header)[1]))
    faces = np.frombuffer(body, [("count", "u1"), ("corners", "<i4", 3)], offset=vertices.nbytes)
    triangles = np.column_stack([vertices[axis] for axis in "xyz"]).astype(float)[faces["corners"]]
    return triangles[np.lexsort(triangles.reshape(-1, 9).T)]


def sample(triangles, spacing, how):
    """`spacing` is one over the root of the density. Where that varies, it is four times as high in places."""
    rng = np.random.default_rng(1)
    edges = triangles[:, 1:] - triangles[:, :1]
    normals = np.cross(edges[:, 0], edges[:, 1])
    areas = np.linalg.norm(normals, axis=1) / 2
    oversampling = {"even": 6, "varying": 4}.get(how, 1)
    chosen = np.repeat(np.arange(len(areas)), rng.poisson(areas * oversampling / spacing**2))
    weights = rng.random((len(chosen), 2))
    weights = np.where(weights.sum(1, keepdims=True) > 1, 1 - weights, weights)
    points = triangles[chosen, 0] + np.einsum("nk,nkd->nd", weights, edges[chosen])
    if how == "even":  # One point of each cube of a lattice.
        cubes = ((points - points.min(0)) / (spacing * 1.05)).astype(np.int64)
        points = points[np.unique(cubes @ [1, 1 << 20, 1 << 40], return_index=True)[1]]
    elif how == "varying":
        points = points[rng.random(len(points)) < 0.625 + 0.375 * np.sin(points.sum(1) / (12 * spacing))]
    elif how == "noisy":
        points += rng.normal(0, spacing / 10, points.shape)
    return points


def pictures(asset, up, pose):
    scene = sl.Scene(up=up, device="cpu")
    scene.add(asset)
    frame = scene.render(CAMERA, pose, color=None, normals=True)
    return frame.depth, frame.normals


def measure(mesh, points, spacing, up, pose):
    """Shares of the mesh's pixels, and median errors: of depth along the normal, in spacings, and of the normal."""
    (true_depth, true_normals), (depth, normals) = pictures(mesh, up, pose), pictures(points, up, pose)
    x, y = np.meshgrid((np.arange(640) + 0.5 - CAMERA.cx) / CAMERA.fx, (np.arange(360) + 0.5 - CAMERA.cy) / CAMERA.fy)
    rays = np.stack([x, y, np.ones_like(x)], -1) @ pose[:3, :3].T
    surface = np.isfinite(true_depth)
    both = surface & np.isfinite(depth)
    beyond = (depth[both] - true_depth[both]) * np.abs((rays[both] * true_normals[both]).sum(1)) / spacing
    cosines = (normals[both] * true_normals[both]).sum(1)
    return {
        "uncovered": 1 - both.sum() / surface.sum(),
        "hidden": (beyond > 2).sum() / surface.sum(),
        "depth": np.median(np.abs(beyond)),
        "normal": np.degrees(np.arccos(np.median(cosines).clip(-1, 1))),
    }


def check(triangles, spacing, how, up, views):
    mesh = sl.Mesh(triangles.reshape(-1, 3), np.arange(3 * len(triangles)).reshape(-1, 3), levels_of_detail=False)
    points = sl.Points(sample(triangles, spacing, how))
    for eye, target in views:
        errors = measure(mesh, points, spacing, up, sl.look_at(eye, target, up))
        print(how, eye, {name: round(float(value), 5) for name, value in errors.items()})
        assert errors["uncovered"] < 0.001
        assert errors["hidden"] < 0.001
        assert errors["depth"] < 0.1
        assert errors["normal"] < 5


def box(low, high):
    corners = np.array([[(low, high)[i >> axis & 1][axis] for axis in range(3)] for i in range(8)], float)
    faces = [(0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5)]
    return corners[[corner for a, b, c, d in faces for corner in ((a, b, c), (a, c, d))]]


@pytest.mark.parametrize("how", SAMPLINGS)
def test_a_generated_room(how):
    room = np.concatenate([box((0, 0, 0), (6, 5, 3)), box((2, 2, 0), (3, 3, 1)), box((4, 0.5, 0), (4.4, 3, 2.2))])
    check(room, 0.025, how, "z", [((1, 1, 1.6), (3, 3, 0.6)), ((0.3, 0.2, 0.15), (6, 0.6, 0.3))])


@pytest.mark.parametrize("how", SAMPLINGS)
def test_hotel_room(data, how):
    views = [((9.0, 1.5, -7.2), (11.5, 0.6, -9.5)), ((9.0, 0.2, -7.2), (12.5, 0.3, -7.6))]
    check(triangles_of(data / "meshes/hotel_room.glb", units="mm"), 0.02, how, "y", views)


@pytest.mark.parametrize("how", SAMPLINGS)
def test_delft(data, how):
    views = [((84930, 447500, 25), (84945, 447540, 3)), ((84950, 447522, 2.5), (84935, 447560, 2))]
    check(triangles_of(data / "meshes/delft/delft.obj"), 0.3, how, "z", views)


@pytest.mark.parametrize("how", SAMPLINGS)
@pytest.mark.parametrize("distance", [0.4, 1.5, 5])
def test_an_opening_four_spacings_wide_stays_open(how, distance):
    wall = sample(box((-1, -1, 0), (1, 1, 0))[:2], 0.02, how)
    scene = sl.Scene()
    scene.add(sl.Points(wall[np.abs(wall[:, 0]) > 0.04]))
    depth = np.asarray(scene.render(CAMERA, sl.look_at((0, 0, distance), (0, 0, 0))).depth)
    rows = np.isfinite(depth[:, 250:390]).any(1)
    reach = int(0.04 / distance * CAMERA.fx)
    assert np.isinf(depth[rows, 320 - reach : 320 + reach]).any(1).mean() > 0.97


def test_a_slow_move_does_not_flicker():
    """Each frame is compared with the one before, carried over by its depth."""
    room = np.concatenate([box((-9, -9, 0), (9, 9, 0))[:2], box((-1, 1, 0), (0, 2, 1)), box((1, 3, 0), (1.4, 6, 2.2))])
    positions = sample(room, 0.03, "noisy")
    scene = sl.Scene(lighting="full", sun=(110, 30))
    scene.add(sl.Points(positions, 0.6 + 0.2 * np.sin(positions * 3)))
    poses = np.stack([sl.look_at((0.004 * i, -3 + 0.01 * i, 1.6), (0.006 * i, 3, 0)) for i in range(12)])
    frames = scene.render(CAMERA, poses)
    colors, depths = np.asarray(frames.color).astype(float), np.asarray(frames.depth)
    changes = []
    for i in range(1, len(poses)):
        y, x = np.nonzero(np.isfinite(depths[i]))
        z = depths[i, y, x]
        seen = np.stack(
            [(x + 0.5 - CAMERA.cx) / CAMERA.fx * z, (y + 0.5 - CAMERA.cy) / CAMERA.fy * z, z, np.ones_like(z)]
        )
        before = np.linalg.inv(poses[i - 1]) @ poses[i] @ seen
        u = np.clip(before[0] / before[2] * CAMERA.fx + CAMERA.cx - 0.5, 0, 638.999)
        v = np.clip(before[1] / before[2] * CAMERA.fy + CAMERA.cy - 0.5, 0, 358.999)
        taps = [(v.astype(int) + dy, u.astype(int) + dx) for dy in (0, 1) for dx in (0, 1)]
        earlier = sum(((1 - np.abs(u - c)) * (1 - np.abs(v - r)))[:, None] * colors[i - 1, r, c] for r, c in taps)
        changes.append(np.abs(colors[i, y, x] - earlier).max(1))
    changes = np.concatenate(changes)
    print(f"mean change {changes.mean():.3f} of 255; {100 * (changes > 16).mean():.3f}% of pixels over 16")
    assert changes.mean() < 1
    assert (changes > 16).mean() < 0.005
