"""Writes pond.onnx, a generator of splats: a pond whose ripples spread with the clock. It needs the onnx package.

python pond.py && scanlight render pond.onnx --clock 0.4 -o pond.png
"""

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

SIDE = 96
COUNT = SIDE * SIDE


def constant(name: str, values: ArrayLike) -> TensorProto:
    return numpy_helper.from_array(np.asarray(values, np.float32), name)


def make_model() -> onnx.ModelProto:
    x, z = (axis.reshape(-1, 1) for axis in np.meshgrid(*[np.linspace(-1, 1, SIDE)] * 2))
    variance = (1.4 / SIDE) ** 2
    # A row is x, y, z, opacity, and the covariance's xx, xy, xz, yy, yz and zz. Up is -y.
    at_rest = np.hstack([x, 0 * x, z, np.tile([0.95, variance, 0, 0, variance / 4, 0, variance], (COUNT, 1))])
    constants = [
        constant("at_rest", at_rest),
        constant("phases", 14 * np.hypot(x, z)),
        constant("speed", [-2 * np.pi]),
        constant("lift", [0, -0.05, 0, 0, 0, 0, 0, 0, 0, 0]),
        constant("water", [0.2, 0.5, 0.7]),
        constant("glint", [0.15, 0.2, 0.2]),
    ]
    steps = [
        ("Mul", ["time", "speed"], "turn"),
        ("Add", ["phases", "turn"], "angles"),
        ("Sin", ["angles"], "heights"),
        ("Mul", ["heights", "lift"], "lifts"),
        ("Add", ["at_rest", "lifts"], "gaussians"),
        ("Mul", ["heights", "glint"], "glints"),
        ("Add", ["water", "glints"], "colors"),
    ]
    graph = helper.make_graph(
        [helper.make_node(operation, inputs, [output]) for operation, inputs, output in steps],
        "pond",
        [helper.make_tensor_value_info("time", TensorProto.FLOAT, [1])],
        [
            helper.make_tensor_value_info("gaussians", TensorProto.FLOAT, [COUNT, 10]),
            helper.make_tensor_value_info("colors", TensorProto.FLOAT, [COUNT, 3]),
        ],
        constants,
    )
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


if __name__ == "__main__":
    onnx.save(make_model(), "pond.onnx")
