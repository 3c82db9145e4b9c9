"""An app with no document and an empty screen, against Kinto. The manual's three steps must bring the screen back."""

import subprocess

import kinto_http

from IntegrationTests.check_kinto import server
from IntegrationTests.harness import Rig, ShelfApp, require

BOOK = {"title": "Emma", "page_count": 474, "binding": "paper", "added_at": "2030-01-02T03:04:05Z"}
BOOKS = [
    {**BOOK, "cover": "https://covers.example/1.jpg"},
    {**BOOK, "title": "Middlemarch", "page_count": "880", "added_at": "2030-01-02 03:04:05+01:00"},
    {**BOOK, "title": None},
    {**BOOK, "title": "Walden", "binding": "Cloth", "cover": ""},
]


def main(rig: Rig) -> None:
    app = ShelfApp(rig)
    with server(rig) as url:
        client = kinto_http.Client(server_url=f"{url}/v1", auth=("ada", "check"), bucket="shop", collection="books")
        client.create_bucket(permissions={"read": ["system.Everyone"]})
        client.create_collection()
        for number, book in enumerate(BOOKS):
            client.create_record(id=f"b{number}", data=book)
        upstream = f"{url}/v1/buckets/shop/collections/books"
        require(app.screen(upstream) == ["Something went wrong"], "directly, the screen is empty")
        with rig.winnow({"upstream": upstream, "models": app.models}) as proxy:
            screen = app.screen(proxy)
        expected = ["Emma, 474 pages, a cover", "Middlemarch, 880 pages, no cover", "Walden, 474 pages, no cover"]
        require(screen == expected, f"through winnow it shows {screen}")
        command = [rig.binary, "run", "--upstream", upstream, "--models", app.models, "--"]
        gate = subprocess.run([*command, "sh", "-c", f'{app.path} "$WINNOW_URL"'], capture_output=True, check=False)
        print(gate.stdout.decode(), gate.stderr.decode())
        require(gate.returncode == 1 and b"`Book.title` would throw" in gate.stdout + gate.stderr, "the gate fails")


if __name__ == "__main__":
    with Rig() as rig:
        main(rig)
