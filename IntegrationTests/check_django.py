"""Authlib logs in to django-oauth-toolkit by OIDC discovery, pages and loads images, and all of it stays on the proxy.

Then a failing GraphQL call is looked for on the live page.

    python3 -m IntegrationTests BINARY django -- [SCREENSHOT_FOLDER]
"""

import json
import os
import pathlib
import subprocess
import sys
from pathlib import Path

import requests
from authlib.integrations.requests_client import OAuth2Session
from authlib.jose import JsonWebKey, jwt
from authlib.oidc.core import CodeIDToken
from playwright.sync_api import Page, expect, sync_playwright

from Benchmarks.harness import free_port
from IntegrationTests.apps.browser import launch
from IntegrationTests.harness import APPS, Rig, require, wait_until

BOOKS = {"properties": {"results": {"items": {"properties": {"pages": {"type": "integer"}}}}}}
# Whatever is wider than the window, or is cut off by the box that holds it.
CLIPPED = """[...document.querySelectorAll('body *')].filter((node) => node.clientWidth && node.tagName != 'SELECT' &&
  (node.getBoundingClientRect().right > innerWidth + 1 || node.scrollWidth > node.clientWidth + 1)).map((node) => node.outerHTML.slice(0, 80))"""


def use(proxy: str) -> None:
    found = requests.get(f"{proxy}/o/.well-known/openid-configuration").json()
    app = OAuth2Session("app", scope="openid", redirect_uri="http://localhost:1/back", code_challenge_method="S256")
    verifier, browser = "v" * 48, requests.Session()
    url = app.create_authorization_url(found["authorization_endpoint"], code_verifier=verifier, nonce="n")[0]
    form = browser.get(url)
    fields = {"username": "reader", "password": "check", "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
    browser.post(form.url, fields, headers={"Origin": proxy}, allow_redirects=False)
    back = browser.get(url, allow_redirects=False).headers["Location"]
    token = app.fetch_token(found["token_endpoint"], authorization_response=back, code_verifier=verifier)
    keys = JsonWebKey.import_key_set(requests.get(found["jwks_uri"]).json())
    issuer = {"iss": {"essential": True, "values": [found["issuer"]]}}
    jwt.decode(token["id_token"], keys, CodeIDToken, issuer, {"nonce": "n", "client_id": "app"}).validate()
    covers: list[bytes] = []
    url = f"{proxy}/books"
    while url:
        page = app.get(url).json()
        url, covers = page["next"], covers + [app.get(book["cover"]).content for book in page["results"]]
    require(len(set(covers)) == 5, "the ID token is valid, and three pages and five images load")
    requests.post(f"{proxy}/graphql", json={"query": "query MyShelf { shelf }"})
    requests.get(f"{proxy}/nowhere")


def look(page: Page, admin: str, shots: Path) -> None:
    page.goto(admin)
    rows = page.get_by_role("listbox").get_by_role("option")
    for word in ("myshelf", "holiday"):
        page.get_by_role("searchbox").fill(word)
        expect(rows).to_have_count(1)
        expect(rows).to_contain_text("1 GraphQL error")
    rows.first.click()
    shared = page.context.new_page()
    shared.goto(page.url)
    expect(shared.locator("#detail")).to_contain_text("The librarian is on holiday")
    page.get_by_role("searchbox").fill("")
    page.get_by_role("option").filter(has_text="/nowhere").click()
    expect(page.locator("#detail")).to_contain_text("The requested resource was not found")
    page.get_by_role("listbox").get_by_role("option").filter(has_text="page=2").click()
    expect(page.locator("#detail")).to_contain_text("would convert")
    for view in ("Exchanges", "Findings", "Undocumented"):
        page.get_by_role("button", name=view).click()
        page.wait_for_timeout(300)
        for width in (390, 720, 1280):
            page.set_viewport_size({"width": width, "height": 900})
            require(not (clipped := page.evaluate(CLIPPED)), f"nothing is clipped in {view} at {width} px {clipped}")
            for scheme in ("light", "dark"):
                page.emulate_media(color_scheme=scheme)
                page.screenshot(path=shots / f"{view}-{width}-{scheme}.png", full_page=True)


def require_logged(log: pathlib.Path, count: int) -> None:
    wait_until("Django has logged", lambda: log.read_text().count(' HTTP/1.1"') >= count, 10)
    require(log.read_text().count(' HTTP/1.1"') == count, f"all {count} requests so far went through the proxy")


def main(rig: Rig) -> None:
    port, admin, os.environ["AUTHLIB_INSECURE_TRANSPORT"] = free_port(), f"127.0.0.1:{free_port()}", "1"
    subprocess.run(["openssl", "genrsa", "-out", rig.folder / "key.pem", "2048"], check=True, capture_output=True)
    url, routes = f"http://127.0.0.1:{port}", [{"match": "GET /books", "schema": BOOKS}]
    with rig.running(port, sys.executable, str(APPS / "django_app.py"), str(port), "key.pem") as log:
        for recipe in ({"upstream": {"url": url, "keepHost": True}}, {"upstream": url, "mapURLs": True}):
            before = log.read_text().count(' HTTP/1.1"')
            with rig.winnow({**recipe, "mode": "report", "admin": admin, "routes": routes}) as proxy:
                use(proxy)
                served = json.loads(requests.get(f"http://{admin}/summary").text)["requests"]
                require_logged(log, before + served)
                with sync_playwright() as playwright:
                    page = launch(playwright).new_context().new_page()
                    look(page, f"http://{admin}/", Path(sys.argv[2]) if sys.argv[2:] else rig.folder)


if __name__ == "__main__":
    with Rig() as rig:
        main(rig)
