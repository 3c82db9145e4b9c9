"""Vault's own command against Vault: an AppRole login, and both kinds of `kv patch`, after a body was cleaned."""

import json
import os
import subprocess
import urllib.request

from Benchmarks.harness import free_port
from IntegrationTests.harness import Rig, require, wait_until

SECRET = {"title": "Q3\u200b report", "fix": "8=FIX\x019=65", "loss": "NaN", "\ufeffcity": "Oslo"}


def vault(url: str, *words: str, token: str = "root", given: str = "") -> str:
    environment = os.environ | {"VAULT_ADDR": url, "VAULT_TOKEN": token}
    done = subprocess.run(["vault", *words], env=environment, input=given.encode(), check=True, stdout=subprocess.PIPE)
    return done.stdout.decode()


def use(url: str, direct: str) -> list[object]:
    # Its description has an override, so this answer is cleaned before any write.
    vault(url, "read", "sys/auth")
    role = vault(url, "read", "-field=role_id", "auth/approle/role/app/role-id")
    secret = vault(url, "write", "-f", "-field=secret_id", "auth/approle/role/app/secret-id")
    token = vault(url, "write", "-field=token", "auth/approle/login", f"role_id={role}", f"secret_id={secret}")
    vault(url, "kv", "put", "secret/app", "-", token=token, given=json.dumps(SECRET))
    vault(url, "kv", "patch", "secret/app", "a=1", token=token)
    vault(url, "kv", "patch", "-method=rw", "secret/app", "b=2", token=token)
    seen = [json.loads(vault(base, "kv", "get", "-format=json", "-field=data", "secret/app")) for base in [url, direct]]
    require(seen[1] == {**SECRET, "a": "1", "b": "2"}, "the secret is stored whole")
    vault(url, "kv", "metadata", "delete", "secret/app")
    return list(seen)


def main(rig: Rig) -> None:
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    rig.start(port, "vault", "server", "-dev", "-dev-root-token-id=root", f"-dev-listen-address=127.0.0.1:{port}")
    mount = urllib.request.Request(f"{url}/v1/sys/mounts/secret", headers={"X-Vault-Token": "root"})
    wait_until("Vault is ready", lambda: urllib.request.urlopen(mount))
    vault(url, "auth", "enable", "-description=bill\u202efdp.exe", "approle")
    vault(url, "policy", "write", "app", "-", given='path "secret/*" {capabilities=["create","read","update","patch"]}')
    vault(url, "write", "auth/approle/role/app", "token_policies=app")
    request = urllib.request.Request(f"{url}/v1/sys/internal/specs/openapi", headers={"X-Vault-Token": "root"})
    document = json.load(urllib.request.urlopen(request)) | {"servers": [{"url": "/v1"}]}
    (rig.folder / "api.json").write_text(json.dumps(document))
    rig.compare(lambda base: use(base, url), url, "api.json")


if __name__ == "__main__":
    with Rig() as rig:
        main(rig)
