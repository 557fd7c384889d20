"""The library as part of a host's build: add_subdirectory, clang with warnings as errors, no fetch and no Python."""

import os

from conftest import ROOT, check_engine, run


def test_builds_inside_a_host(vortex_file, table, tmp_path):
    build = ROOT / "build/vendored"
    clang = os.environ.get("CLANG", "clang")
    settings = {
        "CMAKE_C_COMPILER": clang,
        "CMAKE_CXX_COMPILER": "clang++".join(clang.rsplit("clang", 1)),
        "CMAKE_PREFIX_PATH": os.environ.get("DEPS", ROOT / "build/deps"),
        "CMAKE_DISABLE_FIND_PACKAGE_Python": "ON",
        "TAILRACE_WERROR": "ON",
    }
    definitions = [f"-D{name}={value}" for name, value in settings.items()]
    run("cmake", "-G", "Ninja", "-S", ROOT / "tests/embedding/vendored", "-B", build, *definitions)
    run("cmake", "--build", build)
    check_engine(build / "examples/engine", vortex_file, table, tmp_path)
