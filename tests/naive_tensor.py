"""The tensor language on whole arrays, as TensorGP computes it: `warp` gathers from a stored tensor."""

import numpy as np

PI = np.float32(np.pi)


def millionths(a):
    return np.clip(np.nan_to_num((a * np.float32(1e6)).astype(float), nan=0), -(2**31), 2**31 - 1).astype(
        np.int32
    )


def bitwise(operator):
    return lambda a, b: operator(millionths(a), millionths(b)).astype(np.float32) * np.float32(1e-6)


OPERATORS = {
    "add": np.add,
    "sub": np.subtract,
    "mult": np.multiply,
    "neg": np.negative,
    "abs": np.abs,
    "min": np.minimum,
    "max": np.maximum,
    "exp": np.exp,
    "sign": np.sign,
    "div": lambda a, b: np.where(b == 0, 0, a / b),
    "sin": lambda a: np.sin(PI * a),
    "cos": lambda a: np.cos(PI * a),
    "tan": lambda a: np.tan(PI * a),
    "log": lambda a: np.where(a > 0, np.log(a), -1),
    "pow": lambda a, b: np.where(a == 0, 0, np.abs(a) ** np.abs(b)),
    "sqrt": lambda a: np.where(a > 0, np.sqrt(a), 0),
    "mdist": lambda a, b: (a + b) / 2,
    "len": lambda a, b: np.sqrt(a**2 + b**2),
    "mod": np.mod,
    "frac": lambda a: a - np.floor(a),
    "clip": lambda a, b, c: np.minimum(np.maximum(a, b), c),
    "_if": lambda a, b, c: np.where(c < 0, a, b),
    "_and": bitwise(np.bitwise_and),
    "_or": bitwise(np.bitwise_or),
    "xor": bitwise(np.bitwise_xor),
    "step": lambda a: np.where(a < 0, -1, 1),
    "sstep": lambda a: 2 * (t := np.clip(a, -1, 1)) ** 2 * (3 - 2 * t) - 1,
    "sstepp": lambda a: 2 * (t := np.clip(a, -1, 1)) ** 3 * (t * (6 * t - 15) + 10) - 1,
    "lerp": lambda a, b, c: a + (b - a) * (c - np.floor(c)),
}


def run_tree(tree, names, shape, limits=(-1, 1)):
    """Return `(*shape, 3)` values."""
    low, high = limits
    *indices, channel = np.indices((*shape, 3))
    axes = [
        np.float32(low) + i.astype(np.float32) * np.float32((high - low) / (n - 1))
        for i, n in zip(indices, shape, strict=True)
    ]
    inputs = dict(zip(names, [axes[1], axes[0], *axes[2:]] if len(axes) > 1 else axes, strict=True))

    def warp(image, *places):
        nearest = [
            np.clip(
                np.rint((np.nan_to_num(v, nan=0) - low) * np.float32((n - 1) / (high - low))), 0, n - 1
            ).astype(int)
            for v, n in zip(places, shape, strict=True)
        ]
        return image[(*nearest, channel)]

    stack = []
    with np.errstate(all="ignore"):
        for node in reversed(tree):
            if node.arity:
                value = (OPERATORS | {"warp": warp})[node.name](*[stack.pop() for _ in range(node.arity)])
            else:
                value = inputs[node.value] if isinstance(node.value, str) else np.array(node.value)
            stack.append(np.broadcast_to(value, channel.shape).astype(np.float32))
    return stack.pop()
