"""Small generated inputs, written and read without the library."""

import struct
from pathlib import Path

import numpy as np
from PIL import Image

LAS_RECORD = np.dtype(
    [("xyz", "<i4", 3), ("intensity", "<u2"), ("flags", "u1"), ("class", "u1"), ("rest", "V4"), ("rgb", "<u2", 3)]
)


def hills(count, seed=0, side=20):
    """Positions and colours."""
    rng = np.random.default_rng(seed)
    x, y = rng.uniform(0, side, (2, count))
    return np.column_stack([x, y, np.sin(x / 2) * np.cos(y / 3)]), rng.integers(1, 256, (count, 3), np.uint8)


def write_ply(path, positions, colors):
    rows = np.empty(len(positions), [("xyz", "<f8", 3), ("rgb", "u1", 3)])
    rows["xyz"], rows["rgb"] = positions, colors
    properties = [f"property double {name}" for name in "xyz"] + [
        f"property uchar {name}" for name in ("red", "green", "blue")
    ]
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(rows)}", *properties, "end_header", ""]
    Path(path).write_bytes("\n".join(header).encode() + rows.tobytes())
    return path


def write_las(path, records, scale=(0.01, 0.01, 0.001), offset=(500000, 4600000, 0)):
    """LAS 1.2, point format 2, with bounds of zero in its header."""
    header = struct.pack("<4s20x2B68xH2IBHI20x6d48x", b"LASF", 1, 2, 227, 227, 0, 2, 26, len(records), *scale, *offset)
    Path(path).write_bytes(header + records.tobytes())
    return path


def random_las_records(count, seed=0):
    rng = np.random.default_rng(seed)
    records = np.zeros(count, LAS_RECORD)
    records["xyz"] = rng.integers(-20000, 20000, (count, 3))
    records["intensity"] = rng.integers(0, 65536, count)
    records["class"] = rng.integers(0, 20, count)
    records["rgb"] = rng.integers(0, 256, (count, 3)) * 257
    return records


def read_las(path):
    """Of LAS 1.4: the scale, the offset and sorted rows of X, Y, Z, intensity, class, red, green and blue."""
    raw = Path(path).read_bytes()
    (start,), (length,) = struct.unpack_from("<I", raw, 96), struct.unpack_from("<H", raw, 105)
    layout = {
        "names": ["xyz", "intensity", "class", "rgb"],
        "formats": ["3<i4", "<u2", "u1", "3<u2"],
        "offsets": [0, 12, 16, 30],
        "itemsize": length,
    }
    records = np.frombuffer(raw, np.dtype(layout), struct.unpack_from("<Q", raw, 247)[0], start)
    return struct.unpack_from("<3d", raw, 131), struct.unpack_from("<3d", raw, 155), sorted_rows(records)


def sorted_rows(records):
    rows = np.column_stack([records[name] for name in ("xyz", "intensity", "class", "rgb")])
    return rows[np.lexsort(rows.T)]


def write_pyramid(path):
    """Its tip is at y = 2."""
    Path(path).write_text(
        "o base\nv -1 0 -1\nv 1 0 -1\nv 1 0 1\nv -1 0 1\nf 1 2 3 4\n"
        "o tip\nv 0 2 0\nf 1 5 2\nf 2 5 3\nf 3 5 4\nf 4 5 1\n"
    )
    return path


def splat_arrays(count, seed=0):
    rng = np.random.default_rng(seed)
    return {
        "positions": rng.uniform(-1, 1, (count, 3)),
        "scales": rng.uniform(0.01, 0.1, (count, 3)),
        "rotations": rng.normal(size=(count, 4)),
        "opacities": rng.uniform(0.2, 1, count),
        "sh": rng.uniform(-0.4, 0.4, (count, 16, 3)),
    }


def picture(path):
    return np.asarray(Image.open(path))


def psnr(a, b):
    return 10 * np.log10(255**2 / max(np.mean((np.asarray(a, float) - np.asarray(b, float)) ** 2), 1e-9))
