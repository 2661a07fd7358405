"""Maps `pipelines/` into the package. Everything else is in pyproject.toml."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["tcc_keras*"]), "tcc_keras.pipelines"],
    package_dir={"tcc_keras.pipelines": "pipelines"},
    package_data={"tcc_keras": ["assets/**", "py.typed"], "tcc_keras.pipelines": ["*.toml"]},
    include_package_data=False,
)
