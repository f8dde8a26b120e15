"""NIMA, a network that rates a picture's beauty from 1 to 10 (Talebi and Milanfar 2018).

The weights are idealo's MobileNet (Apache-2.0), in Keras's HDF5. They are run as an ONNX graph.
"""

import functools
import hashlib
import os
import urllib.request
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from ..compiling.shelf import cache_folder
from ..errors import InputError
from ..storage import write_whole
from .files import Picture, Pixels, read_image

URL = (
    "https://raw.githubusercontent.com/idealo/image-quality-assessment/"
    "dceaf7c2d218bc6e80b21d6e147e3b56a21b7f31/models/MobileNet/weights_mobilenet_aesthetic_0.07.hdf5"
)
SHA256, BYTES = "e563ad91b3d47410e45f7238f07ab8f6abd1bd0c4b18a4b0af9c681a21a91cb2", 13_174_216
_SIDE = 224
_HALVING_BLOCKS = (2, 4, 6, 12)


def _published_weights() -> Path:
    path = cache_folder() / f"nima-{SHA256[:12]}.hdf5"
    if path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == SHA256:
        return path
    advice = "try again, or fetch the file yourself and name it in CGP_NPR_NIMA_WEIGHTS"
    try:
        with urllib.request.urlopen(URL, timeout=30) as response:
            content = response.read(BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot download NIMA's weights from {URL} ({error}); {advice}") from None
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise InputError(f"the download from {URL} is not NIMA's weights; {advice}")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, content)
    return path


def _model(weights: Mapping[str, Any]) -> bytes:
    from onnx import TensorProto, helper, numpy_helper

    nodes: list[Any] = []
    constants: list[Any] = []

    def read(layer: str, name: str) -> Any:
        return weights[f"{layer}/{layer}/{name}:0"][:]

    def add(operator: str, *values: ArrayLike, **attributes: Any) -> None:
        names = [f"c{len(constants) + index}" for index in range(len(values))]
        for value, name in zip(values, names, strict=True):
            constants.append(numpy_helper.from_array(np.asarray(value, np.float32), name))
        source, result = f"v{len(nodes)}", f"v{len(nodes) + 1}"
        nodes.append(helper.make_node(operator, [source, *names], [result], **attributes))

    def convolve(layer: str, kernel: NDArray[Any], stride: int = 1, groups: int = 1) -> None:
        names = "gamma", "beta", "moving_mean", "moving_variance"
        gamma, beta, mean, variance = (read(f"{layer}_bn", name) for name in names)
        scale = gamma / np.sqrt(variance + 0.001)
        # The Keras of these weights padded all four sides, at a stride of 2 as well.
        pads = [kernel.shape[-1] // 2] * 4
        scaled, bias = kernel * scale[:, None, None, None], beta - mean * scale
        add("Conv", scaled, bias, strides=[stride] * 2, pads=pads, group=groups)
        add("Clip", 0, 6)

    convolve("conv1", read("conv1", "kernel").transpose(3, 2, 0, 1), stride=2)
    for block in range(1, 14):
        depthwise = read(f"conv_dw_{block}", "depthwise_kernel").transpose(2, 3, 0, 1)
        convolve(f"conv_dw_{block}", depthwise, 1 + (block in _HALVING_BLOCKS), len(depthwise))
        convolve(f"conv_pw_{block}", read(f"conv_pw_{block}", "kernel").transpose(3, 2, 0, 1))
    add("GlobalAveragePool")
    add("Flatten")
    add("Gemm", read("dense_1", "kernel"), read("dense_1", "bias"))
    add("Softmax")
    source = helper.make_tensor_value_info("v0", TensorProto.FLOAT, [1, 3, _SIDE, _SIDE])
    ratings = helper.make_tensor_value_info(f"v{len(nodes)}", TensorProto.FLOAT, [1, 10])
    graph = helper.make_graph(nodes, "nima", [source], [ratings], constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    return model.SerializeToString()


@functools.cache
def _session(named: str) -> Any:
    try:
        import h5py
        import onnx  # noqa: F401
        import onnxruntime
    except ImportError:
        raise InputError("NIMA needs the extra nima: pip install '.[nima]'") from None
    path = named or _published_weights()
    try:
        with h5py.File(path) as weights:
            model = _model(weights)
    except OSError, KeyError:
        advice = "check CGP_NPR_NIMA_WEIGHTS"
        raise InputError(f"{path} is missing, or is not NIMA's MobileNet weights; {advice}") from None
    options = onnxruntime.SessionOptions()
    # Pictures are spread over threads, which is faster than spreading each one.
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def load_nima() -> Callable[[Pixels], float]:
    """Return the function from a picture to its rating, downloading the weights if need be."""
    session = _session(os.environ.get("CGP_NPR_NIMA_WEIGHTS", ""))

    def rate(pixels: Pixels) -> float:
        picture = Image.fromarray(pixels).resize((_SIDE, _SIDE), Image.Resampling.NEAREST)
        small = np.asarray(picture, np.float32)
        (shares,) = session.run(None, {"v0": (small / 127.5 - 1).transpose(2, 0, 1)[None]})
        return float((shares[0] * np.arange(1, 11)).sum())

    return rate


def nima(picture: Picture) -> float:
    """Return NIMA's rating, from 1 to 10, of a `picture`: a path, Pillow image or array."""
    return load_nima()(read_image(picture))
