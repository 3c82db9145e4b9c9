"""Seeded response bodies of any size."""

import functools
import json
import random
from collections.abc import Callable

Item = Callable[[int, random.Random], object]

WORDS = [
    "the", "of", "a", "night", "river", "garden", "history", "secret", "last", "house", "winter", "shadow", "empire",
    "light", "stone", "city", "letters",
]  # fmt: skip
FOREIGN = [
    "Cien años de soledad",
    "Преступление и наказание",
    "ノルウェイの森 上巻",
    "ألف ليلة وليلة",
    "गोदान उपन्यास",
    "👨\u200d👩\u200d👧 stories",
]
DEFECTS: list[dict[str, object]] = [
    {"title": "Pay\u202eslip No\u200bte"},
    {"rating": 7},
    {"coverURL": "http://other.example/x.jpg"},
    {"title": "  Two\n\tLines \a"},
    {"title": "cafe\u0301 Z" + "\u0301" * 10},
    {"availableCopies": 99},
    {"title": ""},
    {"isbn": "9780306406158"},
    {"id": "b-0"},
]


@functools.cache
def serialized_items(item: Item, size: int, seed: int = 1, escaped: bool = False) -> list[bytes]:
    """JSON values of about `size` bytes in all."""
    rng, length = random.Random(seed), 0
    items: list[bytes] = []
    while length < size - 100:
        items.append(json.dumps(item(len(items), rng), ensure_ascii=escaped, separators=(",", ":")).encode())
        length += len(items[-1]) + 1
    return items


def listing(item: Item, size: int, seed: int = 1, escaped: bool = False) -> bytes:
    """A JSON array of about `size` bytes."""
    return b"[" + b",".join(serialized_items(item, size, seed, escaped)) + b"]"


def phrase(rng: random.Random, low: int, high: int) -> str:
    return " ".join(rng.choices(WORDS, k=rng.randint(low, high))).title()


def book(index: int, rng: random.Random) -> dict[str, object]:
    digits = "978" + "".join(rng.choices("0123456789", k=9))
    digits += str(-sum(int(d) * (3 if i % 2 else 1) for i, d in enumerate(digits)) % 10)
    copies = rng.randint(1, 20)
    item: dict[str, object] = {"id": f"b-{index}", "title": phrase(rng, 2, 6)}
    if rng.random() < 0.5:
        item["subtitle"] = phrase(rng, 3, 8)
    item.update(
        isbn=f"{digits[:3]}-{digits[3]}-{digits[4:7]}-{digits[7:12]}-{digits[12]}",
        rating=rng.randint(0, 5),
        pages=rng.randint(40, 1200),
        coverURL=f"https://covers.library.example/b-{index}.jpg",
        totalCopies=copies,
        availableCopies=rng.randint(0, copies),
    )
    return item


def dirty_book(index: int, rng: random.Random) -> dict[str, object]:
    item = book(index, rng)
    if index % 5 == 2:
        item["title"] = f"{rng.choice(FOREIGN)} {index}"
    if index % 10 == 1:
        item.update(DEFECTS[index // 10 % len(DEFECTS)])
    return item


def event(index: int, rng: random.Random) -> object:
    """One of twenty tagged variants, with a nullable and an untagged union inside."""
    kind = rng.randrange(20)
    target = rng.choice([{"user": index, "name": phrase(rng, 1, 2)}, {"team": index, "size": 3}, index])
    return {"kind": f"k{kind}", f"value{kind}": index, "note": rng.choice([None, phrase(rng, 2, 5)]), "target": target}


def account(index: int, rng: random.Random) -> object:
    name = phrase(rng, 1, 1).lower()
    return {
        "handle": f"{name}_{index}",
        "phone": f"+44 20 {rng.randrange(10**8):08}",
        "colour": f"#{rng.randrange(1 << 24):06x}",
        "email": f"{name}@mail.example",
        "id": f"{rng.getrandbits(32):08x}-aaaa-4bbb-8ccc-{rng.getrandbits(48):012x}",
        "site": f"https://{name}.example/people/{index}?tab=about",
    }


def invoice(index: int, rng: random.Random) -> object:
    net, tax = rng.randrange(100_000), rng.randrange(10_000)
    times = {"sent": "2030-01-01T09:00:00Z", "due": f"2030-01-{rng.randint(2, 28):02}T09:00:00+01:00"}
    return {"id": index, "net": net / 100, "tax": tax / 100, "total": (net + tax) / 100, **times}


def meal(index: int, rng: random.Random) -> object:
    used = rng.randint(5, 15)
    record: dict[str, object] = {"idMeal": str(index), "strMeal": phrase(rng, 2, 4), "strArea": None}
    record["strInstructions"] = "\n".join(phrase(rng, 10, 25) + "." for _ in range(6))
    for prefix in ("strIngredient", "strMeasure"):
        record.update({f"{prefix}{n}": phrase(rng, 1, 2) if n <= used else "" for n in range(1, 21)})
    return record


def comment(index: int, rng: random.Random) -> object:
    return {"id": f"c-{index}", "parent": f"c-{rng.randint(0, index)}", "text": phrase(rng, 5, 20)}


def foreign_text(index: int, rng: random.Random) -> object:
    return {"id": index, "text": " ".join([rng.choice(FOREIGN)] * rng.randint(1, 8))}


def decomposed_text(index: int, rng: random.Random) -> object:
    words = ["cafe\u0301", "Vie\u0323\u0302t", "u\u0308ber", "\u1112\u1161\u11ab", "nin\u0303o", "plain"]
    return {"id": index, "text": " ".join(rng.choices(words, k=rng.randint(2, 12)))}


def lagging_book(index: int, rng: random.Random) -> object:
    """What a server sends a year after its document was written: a new scale, a null and three more members."""
    item = book(index, rng) | {"rating": rng.randint(6, 10)}
    if index % 4 == 0:
        item["subtitle"] = None
    publisher = {"id": rng.randrange(500), "name": phrase(rng, 1, 3)}
    return item | {"language": rng.choice(["en", "de", "fr"]), "publisher": publisher, "isNew": rng.random() < 0.1}


def loose_order(index: int, rng: random.Random) -> object:
    """As a PHP or MySQL backend spells it: four of the eight members need converting."""
    return {
        "id": str(index),
        "customer": phrase(rng, 2, 3),
        "total": f"{rng.randrange(100_000) / 100:.2f}",
        "isPaid": rng.randint(0, 1),
        "status": rng.choice(["OPEN", "SHIPPED", "CLOSED"]),
        "quantity": rng.randint(1, 9),
        "address": f"{rng.randint(1, 200)} {phrase(rng, 1, 3)} Road",
        "note": phrase(rng, 3, 10),
    }


def appointment(index: int, rng: random.Random) -> object:
    """A time without a zone, one in seconds, and one with a fraction."""

    def time() -> str:
        return f"2030-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}T{rng.randrange(24):02}:{rng.randrange(60):02}:00"

    times = {"starts": time(), "created": rng.randrange(1_800_000_000, 1_900_000_000), "updated": time() + ".123456Z"}
    return {"id": index, "title": phrase(rng, 2, 6), "place": phrase(rng, 1, 3), **times, "note": phrase(rng, 3, 10)}


def rarely_loose_book(index: int, rng: random.Random) -> object:
    """One in a hundred has a number in quotes."""
    item = book(index, rng)
    return item | {"pages": str(item["pages"])} if index % 100 == 0 else item
