"""A room, and poses in it, for the tests of sensors."""

from pathlib import Path

import numpy as np

HALF = np.array([8.0, 5.0, 3.0])


def write_room(path="room.obj", centre=(0, 0, 0)):
    corners = [HALF * [x, y, z] + centre for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
    faces = ["1 2 4 3", "5 7 8 6", "1 5 6 2", "3 4 8 7", "1 3 7 5", "2 6 8 4"]
    Path(path).write_text("".join(f"v {x} {y} {z}\n" for x, y, z in corners) + "".join(f"f {f}\n" for f in faces))
    return path


def off_the_walls(points):
    return np.abs((np.abs(points) - HALF).max(axis=-1))


def pose_of(position, xyzw=(0, 0, 0, 1)):
    x, y, z, w = np.asarray(xyzw) / np.linalg.norm(xyzw)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = np.eye(3) + 2 * w * cross + 2 * cross @ cross, position
    return pose


def yawed(position, degrees):
    return pose_of(position, (0, 0, np.sin(np.radians(degrees) / 2), np.cos(np.radians(degrees) / 2)))


def moved(poses, points):
    return np.einsum("...ij,...j->...i", poses[..., :3, :3], points) + poses[..., :3, 3]


def pixel_centres(camera):
    return np.stack(np.meshgrid(np.arange(camera.width), np.arange(camera.height)), -1).reshape(-1, 2) + 0.5


def read_pcd(path):
    header, _, body = Path(path).read_bytes().partition(b"DATA binary\n")
    lines = {line.split()[0]: line.split()[1:] for line in header.decode().splitlines()}
    types = [kind.lower() + size for kind, size in zip(lines["TYPE"], lines["SIZE"], strict=True)]
    return np.frombuffer(body, list(zip(lines["FIELDS"], types, strict=True)))


def xyz_of(rows):
    return np.column_stack([rows["x"], rows["y"], rows["z"]])
