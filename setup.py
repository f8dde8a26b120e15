import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
VERSION = re.findall(r'__version__ = "(.+)"', (HERE / "deap_cgp_npr/__init__.py").read_text())[0]
# numba-cuda 0.30 compiles nothing under NumPy 2.5.
CUDA12 = ["numba-cuda[cu12]>=0.30,<0.31", "numpy<2.5"]
CUDA13 = ["numba-cuda[cu13]>=0.30,<0.31", "numpy<2.5"]
VIDEO = ["av>=17"]
WEB = ["flask>=3.1"]
SKLEARN = ["scikit-learn>=1.6"]
NIMA = ["h5py", "onnx", "onnxruntime"]

setup(
    name="deap_cgp_npr",
    version=VERSION,
    description="Cartesian GP for DEAP, a fast evaluator for graphs and trees, and an evolving painter",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    python_requires=">=3.11",
    packages=[*find_packages(include=["deap_cgp_npr*"]), "deap_cgp_npr.brushes"],
    package_dir={"deap_cgp_npr.brushes": "brushes"},
    package_data={
        "deap_cgp_npr": ["py.typed", "*.pyi"],
        "deap_cgp_npr.brushes": ["*.png"],
        "deap_cgp_npr.imaging": ["coffee.png"],
        "deap_cgp_npr.painting.settings": ["presets/*.json"],
        "deap_cgp_npr.painting.styles": ["bundled/*.json"],
        "deap_cgp_npr.web": ["static/*"],
    },
    include_package_data=False,
    install_requires=[
        "click>=8.2",
        "cloudpickle>=3",
        "contourpy>=1.2",
        "deap>=1.4.4",
        "filelock>=3.13",
        "lazy-loader>=0.4",
        "matplotlib>=3.8",
        # Past 0.68, kernels compile more slowly and are not kept on disk: see `compiling/dispatchers.py`.
        "numba>=0.68",
        "numpy>=2",
        "pillow>=11.3",
        "platformdirs>=4",
        "pyzmq>=25",
        "scipy>=1.13",
        # The launcher builds on its internals.
        "scoop>=0.7.2,<0.7.3",
        "sympy>=1.12",
        "threadpoolctl>=3.1",
        "tqdm>=4.66",
    ],
    extras_require={
        "cuda12": CUDA12,
        "cuda13": CUDA13,
        "heic": ["pillow-heif"],
        "nima": NIMA,
        "sklearn": SKLEARN,
        "lint": ["import-linter", "mypy", "ruff"],
        "test": [
            "mypy",
            "pytest",
            "pytest-xdist",
            "pandas",
            "pillow-heif",
            "scikit-image",
            "playwright",
            "resvg-py",
            "websockets>=15",
            *NIMA,
            *SKLEARN,
            *VIDEO,
            *WEB,
        ],
        "video": VIDEO,
        "web": WEB,
    },
    entry_points={"console_scripts": ["cgp-npr = deap_cgp_npr.cli.main:main"]},
)
