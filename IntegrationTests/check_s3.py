"""boto3 and rclone against MinIO: signed requests, checksums, presigned URLs, and JSON files that need mending."""

import hashlib
import os
import subprocess
import urllib.request
from pathlib import Path

import boto3

from Benchmarks.harness import free_port
from IntegrationTests.harness import Rig, require, wait_until

USER, PASSWORD = "check-user", "check-password"
FILES = {
    "loss.json": b'{"loss": NaN, "best": Infinity, "a": 1, "a": 2}\n',
    "Q3\u200b report.json": '\ufeff{"title": "Q3\u200b report", "fix": "8=FIX\\u00019=65", "f": "a\u202eb"}'.encode(),
}


def with_boto3(url: str) -> list[object]:
    s3 = boto3.client("s3", endpoint_url=url, config=boto3.session.Config(signature_version="s3v4"))
    s3.create_bucket(Bucket="boto")
    seen: list[object] = []
    for key, body in FILES.items():
        s3.put_object(Bucket="boto", Key=key, Body=body, ContentType="application/json")
        link = s3.generate_presigned_url("get_object", Params={"Bucket": "boto", "Key": key})
        copies = [s3.get_object(Bucket="boto", Key=key)["Body"].read(), urllib.request.urlopen(link).read()]
        require(copies == [body, body], f"boto3 reads {key!a} as it wrote it")
        seen.append(s3.head_object(Bucket="boto", Key=key)["ContentLength"])
    for entry in s3.list_objects_v2(Bucket="boto")["Contents"]:
        seen.append([entry["Key"], entry["ETag"], entry["Size"]])
        s3.delete_object(Bucket="boto", Key=entry["Key"])
    s3.delete_bucket(Bucket="boto")
    return seen


def with_rclone(url: str, direct: str, folder: Path) -> list[object]:
    def rclone(endpoint: str, *words: str) -> str:
        remote = {"TYPE": "s3", "PROVIDER": "Minio", "ENDPOINT": endpoint}
        remote |= {"ACCESS_KEY_ID": USER, "SECRET_ACCESS_KEY": PASSWORD}
        environment = os.environ | {f"RCLONE_CONFIG_S3_{name}": value for name, value in remote.items()}
        command = ["rclone", "--quiet", "--retries", "1", *words]
        return subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE).stdout.decode()

    rclone(url, "sync", "files", "s3:rclone")
    rclone(url, "sync", "--ignore-times", "s3:rclone", "copies")
    rclone(url, "check", "--download", "files", "s3:rclone")
    stored = sorted(rclone(direct, "md5sum", "--download", "s3:rclone").splitlines())
    require({path.name: path.read_bytes() for path in (folder / "copies").iterdir()} == FILES, "rclone's copies are whole")
    require(stored == sorted(f"{hashlib.md5(body).hexdigest()}  {key}" for key, body in FILES.items()), "so are MinIO's")
    rclone(url, "purge", "s3:rclone")
    return list(stored)


def main(rig: Rig) -> None:
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    os.environ.update(MINIO_ROOT_USER=USER, MINIO_ROOT_PASSWORD=PASSWORD, MINIO_UPDATE="off", MINIO_BROWSER="off")
    os.environ.update(AWS_ACCESS_KEY_ID=USER, AWS_SECRET_ACCESS_KEY=PASSWORD, AWS_EC2_METADATA_DISABLED="true")
    os.environ.pop("AWS_CA_BUNDLE", None)
    (rig.folder / "files").mkdir()
    for name, body in FILES.items():
        (rig.folder / "files" / name).write_bytes(body)
    rig.start(port, "minio", "server", "--quiet", "--address", f"127.0.0.1:{port}", "data")
    wait_until("MinIO is ready", lambda: urllib.request.urlopen(f"{url}/minio/health/cluster"))
    rig.compare(lambda base: [with_boto3(base), with_rclone(base, url, rig.folder)], url)


if __name__ == "__main__":
    with Rig() as rig:
        main(rig)
