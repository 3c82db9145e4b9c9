"""kubectl against kube-apiserver: apply, a watch, and an object that is read and written back."""

import json
import re
import subprocess
import threading

from Benchmarks.harness import free_port
from IntegrationTests.harness import Rig, require, wait_until

LABELS = {"app": "web"}
PROBE = {"httpGet": {"path": "/", "port": 8080}}
POD = {
    "metadata": {"labels": LABELS},
    "spec": {"containers": [{"name": "web", "image": "web", "livenessProbe": PROBE}]},
}
OBJECTS: list[tuple[str, str, dict[str, object]]] = [
    ("v1", "ConfigMap", {"data": {"prompt": "\x1b[32m$\x1b[0m ", "table.csv": "\ufeffa,b\r\n", "empty": ""}}),
    ("v1", "Service", {"spec": {"clusterIP": "None", "ports": [{"port": 80, "targetPort": 8080}]}}),
    ("apps/v1", "Deployment", {"spec": {"selector": {"matchLabels": LABELS}, "template": POD}}),
]
KINDS = "configmap/web service/web deployment/web"
WATCH_EVENT = {"required": ["type", "object"], "properties": {"object": {"type": "object"}}}
# What the server makes anew for each object.
VARYING = r'(uid|resourceVersion|creationTimestamp)\\?": ?\\?"[^"]*"'


def use(url: str, rig: Rig) -> list[object]:
    # kubectl sends its token only over TLS, so the proxy adds the same one.
    flags = f"--server {url} --certificate-authority cert.pem --token check --cache-dir cache/{url.rsplit(':', 1)[1]}"

    def kubectl(line: str) -> list[str]:
        script = f'kubectl() {{ command kubectl {flags} "$@"; }}; kubectl {line}'
        done = subprocess.run(
            ["bash", "-c", script], cwd=rig.folder, capture_output=True, text=True, timeout=180, check=False
        )
        if done.returncode:
            raise SystemExit(f"FAILED: kubectl {line}: {done.stderr}")
        return re.sub(VARYING, "", done.stdout + done.stderr).splitlines()

    seen: list[object] = [kubectl("apply -f objects.json"), kubectl(f"get {KINDS} -o json")]
    watching = ["kubectl", *flags.split(), "get", "configmap/web", "-w", "-o", 'jsonpath={.data.step}{"\\n"}']
    with subprocess.Popen(watching, cwd=rig.folder, stdout=subprocess.PIPE, text=True) as watch:
        assert watch.stdout
        limit = threading.Timer(90, watch.kill)
        limit.start()
        try:
            seen.append(watch.stdout.readline())
            for step in "12":
                kubectl(f"""patch configmap/web -p '{{"data": {{"step": "{step}"}}}}'""")
                seen.append(watch.stdout.readline())
        finally:
            limit.cancel()
            watch.kill()
    for form in ["json", "yaml"]:
        seen.append(kubectl(f"get {KINDS} -o {form} | kubectl replace -f -"))
    lines = [f"get {KINDS} -o json", "get deployments | cut -c1-30", "explain service.spec.ports", "api-versions"]
    return [*seen, *map(kubectl, [*lines, f"delete {KINDS}"])]


def main(rig: Rig) -> None:
    store, peer, port = free_port(), f"http://127.0.0.1:{free_port()}", free_port()
    etcd, url = f"http://127.0.0.1:{store}", f"https://127.0.0.1:{port}"
    certificate, key = rig.certificate()
    (rig.folder / "tokens.csv").write_text("check,check,1,system:masters\n")
    items = [{"apiVersion": api, "kind": kind, "metadata": {"name": "web"}, **rest} for api, kind, rest in OBJECTS]
    (rig.folder / "objects.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    rig.start(
        store,
        *f"""etcd --listen-client-urls {etcd} --advertise-client-urls {etcd} --listen-peer-urls {peer}
        --initial-advertise-peer-urls {peer} --initial-cluster default={peer}""".split(),
    )
    rig.start(
        port,
        *f"""kube-apiserver --etcd-servers {etcd} --bind-address 127.0.0.1 --advertise-address 127.0.0.1
        --secure-port {port} --endpoint-reconciler-type none --tls-cert-file {certificate} --tls-private-key-file {key}
        --token-auth-file tokens.csv --service-account-key-file {key} --service-account-signing-key-file {key}
        --service-account-issuer {url} --service-cluster-ip-range 127.1.0.0/24""".split(),
    )
    probe = [
        "kubectl",
        "--server",
        url,
        "--certificate-authority",
        certificate,
        "--token",
        "check",
        "get",
        "ns/default",
    ]
    wait_until("the cluster is ready", lambda: subprocess.run(probe, capture_output=True, check=False).returncode == 0)
    headers = {"Authorization": "Bearer check"}
    rig.compare(lambda base: use(base, rig), url, f"{url}/openapi/v2", caFile=certificate, headers=headers)
    upstream = {"url": url, "caFile": certificate, "headers": headers}
    with rig.winnow({"upstream": upstream, "routes": [{"match": "/**", "each": WATCH_EVENT}]}) as proxy:
        require(use(proxy, rig) == use(url, rig), "the client behaves as it does directly, with its watch filtered")


if __name__ == "__main__":
    with Rig() as rig:
        main(rig)
