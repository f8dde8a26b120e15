"""Time this package beside its peers: python benchmarks [SECTION …]

The peers are not dependencies. Install them with: pip install -r benchmarks/requirements.txt
"""

import importlib
import sys

SECTIONS = (
    "trees",
    "scripts",
    "regression",
    "fitting",
    "circuits",
    "primitives",
    "tensors",
    "painting",
    "card",
    "standin",
    "compiling",
    "commands",
    "page",
    "media",
    "breadth",
    "cluster",
    "quality",
    "manners",
    "portraits",
)

for section in sys.argv[1:] or SECTIONS:
    if section not in SECTIONS:
        sys.exit(f"there is no section {section}; choose from {', '.join(SECTIONS)}")
    print(f"== {section}", flush=True)
    importlib.import_module(section).main()
