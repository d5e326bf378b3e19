"""Renders reference/box.obj in Cycles with ever more samples, until it is within 35 dB of box.png. Prints JSON.

usage: blender --background --factory-startup --python cycles.py -- REFERENCE_FOLDER SCRATCH_FOLDER
"""

import json
import math
import sys
import time
from pathlib import Path

import bpy


def build_scene(folder: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.wm.obj_import(filepath=str(folder / "box.obj"), forward_axis="Y", up_axis="Z")
    for material in bpy.data.materials:
        nodes = material.node_tree.nodes
        imported = nodes["Principled BSDF"].inputs
        if material.name != "lamp":  # The imported shader is not plain Lambert.
            matte = nodes.new("ShaderNodeBsdfDiffuse")
            matte.inputs["Color"].default_value = imported["Base Color"].default_value
            material.node_tree.links.new(matte.outputs[0], nodes["Material Output"].inputs["Surface"])
        imported["Specular"].default_value = 0
    scene = bpy.context.scene
    bpy.ops.object.camera_add(location=(0, -3.9, 0), rotation=(math.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.angle = math.radians(38)
    scene.render.engine = "CYCLES"
    scene.render.resolution_x = scene.render.resolution_y = 512
    scene.render.dither_intensity = 0
    scene.view_settings.view_transform = "Standard"
    cycles = scene.cycles
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.max_bounces = cycles.diffuse_bounces = 8
    cycles.pixel_filter_type = "BOX"
    cycles.seed = 1  # Not the reference's own samples.


def psnr(first: Path, second: Path) -> float:
    a, b = (bpy.data.images.load(str(path)).pixels[:] for path in (first, second))
    errors = [(x - y) ** 2 for i, (x, y) in enumerate(zip(a, b, strict=True)) if i % 4 < 3]
    return -10 * math.log10(sum(errors) / len(errors))


def main() -> None:
    folder, scratch = map(Path, sys.argv[-2:])
    build_scene(folder)
    scene, samples = bpy.context.scene, 8
    while True:
        scene.cycles.samples, scene.render.filepath = samples, str(scratch / f"cycles-{samples}.png")
        start = time.process_time()
        bpy.ops.render.render(write_still=True)
        cpu_ms = 1000 * (time.process_time() - start)
        reached = psnr(Path(scene.render.filepath), folder / "box.png")
        if reached >= 35 or samples > 500:
            break
        samples = math.ceil(samples * 10 ** (min(35 - reached, 10) / 12))  # Noise falls a little faster than 1 / n.
    print(json.dumps({"cpu_ms": cpu_ms, "samples": samples, "psnr": reached}))


if __name__ == "__main__":
    main()
