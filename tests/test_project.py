"""Rules of the tree as a whole."""

import ast

from helpers import ROOT, finished, start_python

LAYERS = [
    {"cli", "commands", "train", "__main__"},
    {"training", "harvesting", "evaluation", "deployment"},
    {"reading", "networks", "synthesis", "glyphs", "labels"},
]


def layer(name):
    return next((depth for depth, names in enumerate(LAYERS) if name in names), len(LAYERS))


def test_imports_point_one_way():
    package = ROOT / "tcc_keras"
    for file in set(package.rglob("*.py")) - {package / "__init__.py"}:
        own = file.relative_to(package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("tcc_keras."):
                assert layer(node.module.split(".")[1]) >= layer(own), f"{file}: {node.module}"


def test_reading_imports_no_training_framework_or_network_library():
    code = """
from tcc_keras.cli import main
main(["read", sys.argv[1]])
print("loaded:", {"tensorflow", "keras", "jax", "h5py", "fontTools", "ssl"} & set(sys.modules))
"""
    output = finished(start_python(code, ROOT / "docs" / "sample.jpg"))
    assert "牛肉麵" in output
    assert "loaded: set()" in output
