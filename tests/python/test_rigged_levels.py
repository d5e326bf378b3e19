"""What `lod` keeps of a glTF file besides its triangles."""

import base64
import io
import json
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import scanlight as sl

WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
TYPES = {5123: "u2", 5125: "u4", 5126: "f4"}
HALF = 0.5**0.5


def forearm_share(heights):
    return np.clip((heights - 0.9) / 0.2, 0, 1)


def jpeg():
    file = io.BytesIO()
    Image.linear_gradient("L").convert("RGB").save(file, "JPEG")
    return file.getvalue()


def write_arm(bend=(0, 0, 0, 1)):
    """A straight tube of 2 m with an elbow in the middle, a helper, a lamp and a camera."""
    angle, height = (grid.ravel() for grid in np.meshgrid(np.arange(24) / 24 * 2 * np.pi, np.linspace(0, 2, 61)))
    first = np.arange(60 * 24)
    beside = first - first % 24 + (first + 1) % 24
    gltf = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": [], "buffers": []}

    def add(values, kind, component=5126):
        raw = np.array(values, TYPES[component])
        gltf["bufferViews"].append({"buffer": len(gltf["buffers"]), "byteLength": raw.nbytes})
        gltf["buffers"].append({"byteLength": raw.nbytes, "uri": "data:;base64," + base64.b64encode(raw).decode()})
        view, count = len(gltf["accessors"]), raw.size // WIDTHS[kind]
        gltf["accessors"].append({"bufferView": view, "componentType": component, "type": kind, "count": count})
        return view

    share = forearm_share(height)
    attributes = {
        "POSITION": add(np.column_stack([0.1 * np.cos(angle), height, 0.1 * np.sin(angle)]).ravel(), "VEC3"),
        "TEXCOORD_0": add(np.column_stack([np.cos(angle) / 9, height]).ravel(), "VEC2"),
        "JOINTS_0": add([[0, 1, 0, 0]] * len(share), "VEC4", 5123),
        "WEIGHTS_0": add(np.column_stack([1 - share, share, 0 * share, 0 * share]).ravel(), "VEC4"),
    }
    indices = add(np.column_stack([first, first + 24, beside, beside, first + 24, beside + 24]).ravel(), "SCALAR", 5125)
    binding = np.array([np.eye(4)] * 2)
    binding[1, 3, 1] = -1
    keys = {"input": add([0, 1], "SCALAR"), "output": add([[0, 0, 0, 1], [0, 0, HALF, HALF]], "VEC4")}
    primitive = {"attributes": attributes, "indices": indices, "material": 0, "targets": [{"POSITION": 0}]}
    gltf |= {
        "meshes": [{"primitives": [primitive]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "data:image/jpeg;base64," + base64.b64encode(jpeg()).decode()}],
        "skins": [{"joints": [2, 3], "inverseBindMatrices": add(binding, "MAT4")}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 7}]}},
        "animations": [
            {
                "name": "wave",
                "samplers": [keys],
                "channels": [{"sampler": 0, "target": {"node": 3, "path": "rotation"}}],
            }
        ],
        "nodes": [
            {"name": "helper"},
            {"name": "arm", "mesh": 0, "skin": 0, "extras": {"health": 3}},
            {"name": "shoulder", "children": [3]},
            {"name": "elbow", "translation": [0, 1, 0], "rotation": bend},
            {"name": "eye", "camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}},
        ],
    }
    Path("arm.gltf").write_text(json.dumps(gltf))


def read_glb(path):
    raw = Path(path).read_bytes()
    end = 20 + struct.unpack_from("<I", raw, 12)[0]
    gltf = json.loads(raw[20:end])

    def array(index):
        accessor = gltf["accessors"][index]
        start, width = end + 8 + gltf["bufferViews"][accessor["bufferView"]]["byteOffset"], WIDTHS[accessor["type"]]
        return np.frombuffer(raw, TYPES[accessor["componentType"]], accessor["count"] * width, start).reshape(-1, width)

    return gltf, array


@pytest.mark.parametrize("bend", [(0, 0, 0, 1), (0, 0, 0.28, 0.96)])
def test_every_level_keeps_its_skin_animation_and_the_loops_of_its_elbow(bend):
    write_arm(bend)
    report = sl.lod("arm.gltf", "out.glb", max_deviation=[0.005, 0.02], exclude="helper")
    assert "Not kept in out.glb: morph targets." in report["notes"]
    assert report["levels"][1]["triangles"] < 1000
    gltf, array = read_glb("out.glb")
    (animation,) = gltf["animations"]
    arms = [node for node in gltf["nodes"] if node["name"] == "arm"]
    assert len(arms) == len(animation["channels"]) == 2
    assert array(animation["samplers"][0]["output"])[1] == pytest.approx([0, 0, HALF, HALF])
    for arm, channel in zip(arms, animation["channels"], strict=True):
        joints = gltf["skins"][arm["skin"]]["joints"]
        assert [gltf["nodes"][i]["name"] for i in joints] == ["shoulder", "elbow"]
        assert (channel["target"]["node"], arm["extras"]) == (joints[1], {"health": 3})
        (primitive,) = gltf["meshes"][arm["mesh"]]["primitives"]
        own = {name: array(index) for name, index in primitive["attributes"].items()}
        assert own.keys() == {"POSITION", "TEXCOORD_0", "JOINTS_0", "WEIGHTS_0"}
        x, y, z = own["POSITION"].T
        share = (own["WEIGHTS_0"] * own["JOINTS_0"]).sum(1)
        assert abs(np.hypot(x, z) - 0.1).max() < 0.008
        assert abs(share - forearm_share(y)).max() < 0.03
        middles = array(primitive["indices"]).reshape(-1, 3)
        assert abs(share[middles].mean(1) - forearm_share(y[middles].mean(1))).max() < 0.15


def test_lights_cameras_and_image_files_stay_and_losses_are_named(cli):
    write_arm()
    cli("lod", "arm.gltf", "-o", "out.glb", "--ratio", 0.5, "--units", "cm")
    gltf, array = read_glb("out.glb")
    (eye,) = (node for node in gltf["nodes"] if node["name"] == "eye")
    assert gltf["cameras"][eye["camera"]]["perspective"]["yfov"] == 1
    assert gltf["extensions"]["KHR_lights_punctual"]["lights"][0]["intensity"] == 7
    assert array(gltf["skins"][0]["inverseBindMatrices"])[1, 13] == pytest.approx(-0.01)
    assert jpeg() in Path("out.glb").read_bytes()
    assert cli.info("out.glb")["max"][1] == pytest.approx(0.02, abs=1e-4)

    result = cli("lod", "arm.gltf", "-o", "out.obj", "--ratio", 0.5)
    assert "morph targets; skins; animations; cameras; lights" in result.stderr
    assert Path("out.texture0.jpg").read_bytes() == jpeg()
    assert "is a joint" in cli.error("lod", "arm.gltf", "-o", "out.glb", "--ratio", 0.5, "--exclude", "elbow", status=2)
