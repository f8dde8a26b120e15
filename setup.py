import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
VERSION = re.findall(r'__version__ = "(.+)"', (HERE / "deap_cgp_npr/__init__.py").read_text())[0]
# numba-cuda 0.30 compiles nothing under NumPy 2.5.
CUDA12 = ["numba-cuda[cu12]>=0.30,<0.31", "numpy<2.5"]
CUDA13 = ["numba-cuda[cu13]>=0.30,<0.31", "numpy<2.5"]
VIDEO = ["av>=19.2"]
WEB = ["flask>=3.1"]
SKLEARN = ["scikit-learn>=1.10"]
# h5py and onnxruntime, like numba-cuda, have no build for Python 3.15 yet.
NIMA = ["h5py", "onnx", "onnxruntime"]

setup(
    name="deap_cgp_npr",
    version=VERSION,
    description="Cartesian GP for DEAP, a fast evaluator for graphs and trees, and an evolving painter",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    python_requires=">=3.14",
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
        "click>=8.5",
        "cloudpickle>=3.1.3",
        "contourpy>=1.4",
        "deap>=1.4.4",
        "filelock>=4.7",
        "lazy-loader>=0.6",
        "matplotlib>=3.11",
        # Past 0.68, kernels compile more slowly and are not kept on disk: see `compiling/dispatchers.py`.
        "numba>=0.68",
        # The last series that the CUDA extras allow.
        "numpy>=2.4",
        # Of OpenCV's packages, only the contrib ones hold the cascades that find faces.
        "opencv-contrib-python-headless>=5.1",
        "pillow>=13.1",
        "platformdirs>=4.16",
        "pyzmq>=27.3",
        "scipy>=1.18",
        # The launcher builds on its internals.
        "scoop>=0.7.2,<0.7.3",
        "sympy>=1.14",
        "threadpoolctl>=3.8",
        "tqdm>=4.70",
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
            "websockets>=17",
            *(f"{each}; python_version < '3.15'" for each in NIMA),
            *SKLEARN,
            *VIDEO,
            *WEB,
        ],
        "video": VIDEO,
        "web": WEB,
    },
    entry_points={"console_scripts": ["cgp-npr = deap_cgp_npr.cli.main:main"]},
)
