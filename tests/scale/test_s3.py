"""Tables in moto's S3 server, and in a slow one that also fails on demand, both on loopback."""

import os
import pickle
import re
import runpy
import socket
import subprocess
import sys
import threading
import time
import traceback
import uuid

import boto3
import numpy as np
import pyarrow as pa
import pytest
from counting import sorted_table
from guides import ROOT, enter_a_checkout, run_python_guide
from obstore.store import S3Store
from pyarrow.fs import S3FileSystem
from store_cases import *  # noqa: F403
from support import stream

import tailrace

# Nothing may look for real credentials, or for the real service.
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true", AWS_CONFIG_FILE="/dev/null", AWS_SHARED_CREDENTIALS_FILE="/dev/null"
)


SECRET = "hunter2-never-shown"


def options_for(port):
    endpoint = f"http://127.0.0.1:{port}"
    return {"endpoint_url": endpoint, "region": "us-east-1", "access_key_id": "test", "secret_access_key": SECRET}


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("s3") / "requests.log"


@pytest.fixture(scope="module")
def moto(log):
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
            yield options_for(port)
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def s3(moto):
    return S3FileSystem(
        access_key="test",
        secret_key=SECRET,
        region="us-east-1",
        endpoint_override=moto["endpoint_url"],
        allow_bucket_creation=True,
    )


@pytest.fixture(scope="module")
def client(moto):
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": SECRET}
    return boto3.client("s3", endpoint_url=moto["endpoint_url"], region_name="us-east-1", **keys)


@pytest.fixture
def bucket(s3):
    s3.create_dir(name := uuid.uuid4().hex)
    return name


@pytest.fixture(params=["pyarrow", "obstore"])
def place(request, s3, moto, bucket):
    if request.param == "pyarrow":
        return s3, bucket
    return S3Store(bucket, client_options={"allow_http": True}, **moto), "lake"


def test_through_pyarrow_opening_takes_two_requests_and_a_read_is_checked_by_one(s3, bucket, log):
    table, path = sorted_table(30_000), f"{bucket}/table.vortex"
    tailrace.write(table, path, filesystem=s3)

    def requests():
        return re.findall(rf"(HEAD|GET) /{path}", log.read_text())

    file = tailrace.open(path, filesystem=s3)
    assert requests() == ["HEAD", "GET"]
    assert pa.table(file).equals(table)
    assert requests() == ["HEAD", "GET", "GET", "HEAD"]


def test_the_python_guide(s3, tmp_path, monkeypatch):
    enter_a_checkout(tmp_path, monkeypatch)
    s3.create_dir("bucket")
    run_python_guide(s3)


def test_an_object_replaced_during_a_scan_is_an_error(place):
    filesystem, folder = place
    table, path = sorted_table(30_000), f"{folder}/t.vortex"
    tailrace.write(table, path, filesystem=filesystem)
    file = tailrace.open(path, filesystem=filesystem)
    assert pa.table(file.scan("noise0")).equals(table.select(["noise0"]))
    tailrace.write(table.rename_columns(table.column_names[::-1]), path, filesystem=filesystem)
    with pytest.raises(tailrace.Error, match="t.vortex: it has changed"):
        list(file.scan("noise3"))


def large_batches():
    """40 MB, which makes three parts."""
    return [pa.record_batch({"n": np.arange(500_000) + i}) for i in range(10)]


def test_a_large_file_goes_up_in_parts_with_no_copy(moto, bucket, client, log):
    table, url = pa.Table.from_batches(large_batches()), f"s3://{bucket}/t.arrow"
    tailrace.write(table, url, storage_options=moto)
    assert client.head_object(Bucket=bucket, Key="t.arrow")["ETag"].endswith('-3"')
    assert set(re.findall(rf"/{bucket}/([^? ]+)", log.read_text())) == {"t.arrow"}
    assert pa.table(tailrace.open(url, storage_options=moto)).equals(table)


def test_an_aborted_upload_leaves_nothing(moto, bucket, client):
    def batches():
        yield from large_batches()
        deadline = time.monotonic() + 60
        while "Uploads" not in client.list_multipart_uploads(Bucket=bucket):
            assert time.monotonic() < deadline
        raise OSError("the source went away")

    rows = stream(pa.schema({"n": pa.int64()}), batches())
    with pytest.raises(tailrace.Error, match="the source went away"):
        tailrace.write(rows, f"s3://{bucket}/t.arrow", storage_options=moto, threads=1)
    assert "Uploads" not in client.list_multipart_uploads(Bucket=bucket)
    assert "Contents" not in client.list_objects_v2(Bucket=bucket)


def test_an_empty_object_opens_as_an_empty_file_does(moto, bucket, client):
    client.put_object(Bucket=bucket, Key="t.vortex", Body=b"")
    with pytest.raises(tailrace.Error) as caught:
        tailrace.open(f"s3://{bucket}/t.vortex", storage_options=moto)
    assert caught.value.code == "corrupt"


def test_the_command_takes_urls(moto, bucket, tmp_path):
    def run(*words):
        flags = [word for option in moto.items() for word in ("--storage-option", "=".join(option))]
        return subprocess.check_output([sys.executable, "-m", "tailrace", *words, *flags], text=True)

    (tmp_path / "t.csv").write_text("n,k\n1,a\n2,b\n")
    run("convert", tmp_path / "t.csv", f"s3://{bucket}/lake", "--to", "vortex", "--partition-by", "k")
    assert run("cat", f"s3://{bucket}/lake/k=[b-z]") == '{"n":2,"k":"b"}\n'


# The slow store


class SlowStore:
    """Serves a folder as `s3://lake`. Each of `faults` takes the place of the reply to one request for an object."""

    def __init__(self, root):
        parts = runpy.run_path(ROOT / "bench/trials/slow_store.py")
        self.faults, self.requests = faults, requests = [], []

        class Handler(parts["Handler"]):
            def listing(self, query):
                requests.append("list")
                return super().listing(query)

            def send_object(self, key):
                requests.append(self.command)
                return faults.pop()(self) if faults else super().send_object(key)

        Handler.root, Handler.sizes = root, {path.name: path.stat().st_size for path in root.iterdir()}
        self._server = parts["Server"](("127.0.0.1", 0), Handler)
        self.options = options_for(self._server.server_address[1])

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.socket.close()


TABLE = sorted_table(30_000)


@pytest.fixture
def slow(tmp_path):
    tailrace.write(TABLE, tmp_path / "t.vortex")
    with SlowStore(tmp_path) as store:
        yield store


def test_opening_takes_one_request(slow):
    assert tailrace.open("s3://lake/t.vortex", storage_options=slow.options).num_rows == TABLE.num_rows
    assert slow.requests == ["GET"]


def test_a_listing_is_read_to_its_last_page(tmp_path):
    for n in range(1100):
        (tmp_path / f"{n:04}.vortex").write_bytes(tailrace.dumps(pa.table({"n": [n]}), "vortex"))
    with SlowStore(tmp_path) as slow:
        assert pa.table(tailrace.open("s3://lake/", storage_options=slow.options))["n"].to_pylist() == list(range(1100))
        assert slow.requests.count("list") == 2


def refuse_for_now(handler):
    handler.send_xml(503, "<Error><Code>SlowDown</Code></Error>")


def cut_short(handler):
    first, last = map(int, re.findall(r"\d+", handler.headers["Range"]))
    size = handler.sizes["t.vortex"]
    handler.begin(206, last + 1 - first, ETag=f'"{size}"', Content_Range=f"bytes {first}-{last}/{size}")
    handler.wfile.write((handler.root / "t.vortex").read_bytes()[first : (first + last) // 2])
    handler.close_connection = True


@pytest.mark.parametrize("fault", [refuse_for_now, cut_short])
def test_a_failed_request_is_made_again(fault, slow):
    file = tailrace.open("s3://lake/t.vortex", storage_options=slow.options)
    slow.faults += [fault, fault]
    assert pa.table(file).equals(TABLE)
    assert not slow.faults


@pytest.mark.parametrize("fault", [refuse_for_now, cut_short])
def test_without_retries_a_failed_request_is_an_error(fault, slow):
    file = tailrace.open("s3://lake/t.vortex", storage_options=slow.options | {"max_retries": 0})
    slow.faults += [fault] * 10
    with pytest.raises(tailrace.Error, match="cannot read s3://lake/t.vortex"):
        list(file.scan())


def test_a_timeout_is_in_seconds(slow):
    file = tailrace.open("s3://lake/t.vortex", storage_options=slow.options | {"timeout": 2, "max_retries": 0})
    slow.faults += [lambda handler: time.sleep(5)] * 10
    with pytest.raises(tailrace.Error, match=r"cannot read .* in [234]\.\d+s"):
        list(file.scan("noise0"))


def test_no_secret_is_shown(slow):
    url = f"{slow.options['endpoint_url']}/lake/t.vortex?signature={SECRET}"
    for source, options in [("s3://lake/t.vortex", slow.options), (url, {})]:
        file = tailrace.open(source, storage_options=options)
        assert pa.table(pickle.loads(pickle.dumps(file))).equals(TABLE)
        slow.faults.append(lambda handler: handler.send_xml(403, f"<Error><Token>{SECRET}</Token></Error>"))
        with pytest.raises(tailrace.Error, match="403") as caught:
            list(file.scan("noise0"))
        assert SECRET not in repr(file) + repr(file.scan()) + "".join(traceback.format_exception(caught.value))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_is_told_that_obstore_cannot_work_in_it(slow):
    file = tailrace.open("s3://lake/t.vortex", storage_options=slow.options)
    if (child := os.fork()) == 0:
        try:
            list(file.scan())
        finally:
            os._exit(0 if "spawn" in str(sys.exception()) else 1)
    assert os.waitpid(child, 0)[1] == 0
