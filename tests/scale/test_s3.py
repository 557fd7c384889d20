"""Tables in moto's S3 server, on loopback."""

import os
import re
import socket
import subprocess
import sys
import time
import uuid

import pyarrow as pa
import pytest
from counting import sorted_table
from guides import enter_a_checkout, run_python_guide
from pyarrow.fs import S3FileSystem
from store_cases import *  # noqa: F403

import tailrace

# Nothing may look for real credentials, or for the real service.
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true", AWS_CONFIG_FILE="/dev/null", AWS_SHARED_CREDENTIALS_FILE="/dev/null"
)


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("s3") / "requests.log"


@pytest.fixture(scope="module")
def s3(log):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + 120
            while "Running on" not in log.read_text():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield S3FileSystem(
                access_key="test",
                secret_key="test",
                region="us-east-1",
                endpoint_override=f"127.0.0.1:{port}",
                scheme="http",
                allow_bucket_creation=True,
            )
        finally:
            server.terminate()


@pytest.fixture
def place(s3):
    bucket = uuid.uuid4().hex
    s3.create_dir(bucket)
    return s3, bucket


def test_opening_takes_two_requests_and_neighbouring_segments_one(place, log):
    s3, bucket = place
    table, path = sorted_table(30_000), f"{bucket}/table.vortex"
    tailrace.write(table, path, filesystem=s3)

    def requests():
        return re.findall(rf"(HEAD|GET) /{path}", log.read_text())

    file = tailrace.open(path, filesystem=s3)
    assert requests() == ["HEAD", "GET"]
    assert pa.table(file).equals(table)
    assert requests() == ["HEAD", "GET", "GET"]


def test_the_python_guide(s3, tmp_path, monkeypatch):
    enter_a_checkout(tmp_path, monkeypatch)
    s3.create_dir("bucket")
    run_python_guide(s3)
