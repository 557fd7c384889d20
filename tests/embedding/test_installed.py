"""The release build once installed and moved elsewhere: its size and symbols, and the examples built against it."""

import http.client
import json
import os
import re
import subprocess
import textwrap
import urllib.parse

import pytest
from conftest import ROOT, check_engine, run

WARNINGS = "-Wall -Wextra -Wpedantic -Wno-missing-field-initializers -Werror"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", ROOT / "build/release", "--component", "library", "--strip", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def library(prefix):
    return next(prefix.glob("lib*/**/libtailrace.so"))


@pytest.fixture(scope="module")
def examples(prefix, tmp_path_factory):
    build = tmp_path_factory.mktemp("examples")
    flags = [f"-DCMAKE_{language}_FLAGS={WARNINGS}" for language in ("C", "CXX")]
    run("cmake", "-G", "Ninja", "-S", ROOT / "examples", "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}", *flags)
    run("cmake", "--build", build)
    return build


@pytest.fixture(scope="module")
def get(examples, vortex_file):
    """Asks the C example's server for the rows of a filter."""
    with subprocess.Popen([examples / "serve_json", vortex_file, "0"], stdout=subprocess.PIPE, text=True) as server:
        port = urllib.parse.urlsplit(server.stdout.readline()).port

        def request(where):
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
            connection.request("GET", "/?" + urllib.parse.urlencode({"where": where}))
            return connection.getresponse()

        yield request
        server.terminate()


def test_exports_only_the_public_api(library):
    symbols = run("nm", "--dynamic", "--defined-only", "--demangle", "--just-symbols", library).splitlines()
    names = {re.sub(r"(\[abi:\w+\])?\(.*", "", symbol) for symbol in symbols}
    assert sorted(names) == (ROOT / "tests/embedding/exports.txt").read_text().splitlines()


def test_exports_every_function_of_the_c_header(library):
    declared = re.findall(r"TAILRACE_API [^(]*?(\w+)\(", (ROOT / "include/tailrace/c.h").read_text())
    exported = run("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
    assert sorted(declared) == sorted(name for name in exported if name.startswith("tailrace_"))


def test_is_small_and_needs_nothing_from_the_build(library):
    assert library.stat().st_size < 6 << 20
    loaded = run("ldd", "-r", library)
    assert not re.search("not found|undefined symbol|libarrow|libparquet", loaded)
    assert str(ROOT) not in loaded


def test_pkg_config_builds_plain_c(library, tmp_path):
    environment = os.environ | {
        "PKG_CONFIG_PATH": f"{library.parent}/pkgconfig",
        "LD_LIBRARY_PATH": f"{library.parent}",
    }
    flags = run("pkg-config", "--cflags", "--libs", "tailrace", env=environment).split()
    program = tmp_path / "serve_json"
    run("cc", "-std=c99", *WARNINGS.split(), ROOT / "examples/serve_json.c", "-o", program, *flags)
    result = subprocess.run([program, tmp_path / "absent.vortex", "0"], env=environment, capture_output=True, text=True)
    assert result.returncode == 1
    assert "No such file" in result.stderr


def test_engine_filters_and_writes(examples, vortex_file, table, tmp_path):
    check_engine(examples / "engine", vortex_file, table, tmp_path)


def test_engine_catches_an_error_from_the_library(examples, vortex_file, tmp_path):
    result = subprocess.run([examples / "engine", vortex_file, "ciy = 1", tmp_path / "out"], capture_output=True)
    assert result.returncode == 2
    assert b'did you mean "city"' in result.stderr


def test_server_sends_the_rows_of_a_filter(get, table):
    response = get("city = 'São Paulo' AND id < 100")
    assert response.status == 200
    assert json.load(response) == table.slice(0, 100).to_pylist()[3::4]


def test_server_refuses_a_bad_filter(get):
    response = get("ciy = 'Oslo'")
    assert response.status == 400
    assert b'did you mean "city"' in response.read()


def test_server_outlives_a_client_that_leaves(get):
    get("id >= 0").close()
    assert json.load(get("id = 1")) == [{"id": 1, "city": "Bern"}]


def test_the_guide_quotes_the_examples():
    sources = {"cpp": "engine.cpp", "c": "serve_json.c"}
    blocks = re.findall(r"^```(cpp|c)\n(.*?)^```", (ROOT / "docs/embedding.md").read_text(), re.DOTALL | re.MULTILINE)
    assert blocks
    for language, block in blocks:
        source = (ROOT / "examples" / sources[language]).read_text()
        assert block in source or textwrap.indent(block, "  ") in source, block
