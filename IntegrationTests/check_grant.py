"""Real clients against recordings, with the servers stopped: Authlib's token grant, and boto3's paging through moto."""

import os

import boto3
import jwt
from authlib.integrations.requests_client import OAuth2Session

from Benchmarks.harness import free_port
from IntegrationTests.harness import Rig, require

PASSWORD = "check-password-1"
PROVIDER = f"""
import http.server, sys, types
from oauthlib import common, oauth2
import jwt

class Validator(oauth2.RequestValidator):
    def authenticate_client(self, request):
        request.client = types.SimpleNamespace(client_id="app")
        return True
    def validate_user(self, name, password, client, request):
        request.user = name
        return password == "{PASSWORD}"
    validate_grant_type = validate_scopes = save_bearer_token = lambda *arguments: True
    get_default_scopes = lambda *arguments: ["read"]

def signed(request):
    return jwt.encode({{"sub": request.user, "pin": "{PASSWORD}"}}, "k" * 32)

server = oauth2.LegacyApplicationServer(Validator(), signed, refresh_token_generator=lambda _: common.generate_token())

class Handler(http.server.BaseHTTPRequestHandler):
    def reply(self, headers, body, status):
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body.encode())
    def do_POST(self):
        form = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.reply(*server.create_token_response(self.path, "POST", form, dict(self.headers)))
    def do_GET(self):
        self.reply({{}}, jwt.decode(self.headers["Authorization"][7:], "k" * 32, ["HS256"])["sub"], 200)

http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""


def sign_in(url: str, name: str) -> list[object]:
    session = OAuth2Session("app", "check-client-secret")
    token = session.fetch_token(f"{url}/token", username=name, password=PASSWORD)
    claims = jwt.decode(token["access_token"], options={"verify_signature": False})
    return [token["token_type"], token["expires_in"], claims["sub"], session.get(f"{url}/me").text]


def pages(url: str, prefix: str) -> list[list[str]]:
    paginator = boto3.client("logs", endpoint_url=url).get_paginator("describe_log_groups")
    found = paginator.paginate(logGroupNamePrefix=prefix, PaginationConfig={"PageSize": 2})
    return [[group["logGroupName"] for group in page["logGroups"]] for page in found]


def main(rig: Rig) -> None:
    os.environ.update(AWS_ACCESS_KEY_ID="check", AWS_SECRET_ACCESS_KEY="check", AWS_DEFAULT_REGION="us-east-1")
    os.environ.update(AUTHLIB_INSECURE_TRANSPORT="1", OAUTHLIB_INSECURE_TRANSPORT="1")
    port = free_port()
    settings = {"upstream": f"http://127.0.0.1:{port}", "record": "grant.har"}
    with rig.running(port, "python", "-c", PROVIDER, str(port)), rig.winnow(settings) as proxy:
        users = {name: sign_in(proxy, name) for name in ["ada", "bob"]}
    require(PASSWORD not in (rig.folder / "grant.har").read_text(), "the recording does not have the password")
    with rig.winnow({"replay": "grant.har"}) as proxy:
        for name in ["bob", "ada", "bob"]:
            require(sign_in(proxy, name) == users[name] and users[name][2:] == [name, name], f"{name} signs in again")

    with rig.running(port := free_port(), "moto_server", "-H", "127.0.0.1", "-p", str(port)):
        for name in [f"{prefix}{number}" for prefix in "ab" for number in range(7)]:
            boto3.client("logs", endpoint_url=f"http://127.0.0.1:{port}").create_log_group(logGroupName=name)
        with rig.winnow({"upstream": f"http://127.0.0.1:{port}", "record": "pages.har"}) as proxy:
            lists = {prefix: pages(proxy, prefix) for prefix in "ab"}
    with rig.winnow({"replay": "pages.har"}) as proxy:
        for prefix in "bab":
            require(pages(proxy, prefix) == lists[prefix] and len(lists[prefix]) == 4, f"the pages of {prefix} replay")


if __name__ == "__main__":
    with Rig() as rig:
        main(rig)
