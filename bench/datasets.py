"""The benchmark's inputs. Each is made from a fixed seed."""

import gzip
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

SEED = 1
FASHION_DIRECTORY = Path("/usr/share/datasets/fashion-mnist")


@dataclass(frozen=True)
class Dataset:
    """float32 rows become a real[] column, and float64 rows a float8[] one."""

    table: str
    title: str
    make: Callable[[np.random.Generator], Array]

    def rows(self) -> Array:
        return _rows(self)


@lru_cache(maxsize=2)
def _rows(dataset: Dataset) -> Array:
    return np.ascontiguousarray(dataset.make(np.random.default_rng(SEED)))


def count_name(rows: int) -> str:
    return f"{rows // 10**6}M" if rows >= 10**6 else f"{rows // 1000}k" if rows >= 1000 else str(rows)


def draw_blobs(random: np.random.Generator, rows: int, width: int, count: int, deviation: float) -> Array:
    centers = random.normal(0, deviation, (count, width))
    return np.asarray(centers[random.integers(count, size=rows)] + random.standard_normal((rows, width)))


def blobs(rows: int, width: int, count: int, deviation: float) -> Dataset:
    return Dataset(
        f"blobs_{rows}_{width}_{count}",
        f"{count_name(rows)} x {width}, {count} blobs",
        lambda random: draw_blobs(random, rows, width, count, deviation),
    )


def draw_embeddings(random: np.random.Generator, rows: int, width: int) -> Array:
    mapping = random.standard_normal((48, width), dtype=np.float32) / np.float32(48**0.5)
    vectors = draw_blobs(random, rows, 48, 200, 1).astype(np.float32) @ mapping
    vectors += np.float32(0.3) * random.standard_normal(vectors.shape, dtype=np.float32)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def draw_topics(random: np.random.Generator, rows: int, width: int) -> Array:
    """Unit vectors of 1,500 topics of very unequal size, in 30 families, with a decaying spectrum."""
    topics = random.normal(size=(30, 96))[random.integers(30, size=1500)] + 0.8 * random.normal(size=(1500, 96))
    share = 1 / np.arange(1, 1501) ** 0.7
    hidden = topics[random.choice(1500, rows, p=share / share.sum())] + 0.9 * random.normal(size=(rows, 96))
    hidden /= np.arange(1, 97) ** 0.35
    vectors = hidden.astype(np.float32) @ (random.normal(size=(96, width)) / np.sqrt(width)).astype(np.float32)
    noise = 0.5 * np.linalg.norm(vectors, axis=1).mean() / np.sqrt(width)
    vectors += random.standard_normal(vectors.shape, dtype=np.float32) * np.float32(noise)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def topical(rows: int, width: int) -> Dataset:
    title = f"{count_name(rows)} x {width}, 1,500 topics"
    return Dataset(f"topics_{rows}_{width}", title, lambda random: draw_topics(random, rows, width))


def fashion_file(name: str, header: int) -> Array:
    return np.frombuffer(
        gzip.decompress((FASHION_DIRECTORY / f"{name}-ubyte.gz").read_bytes()), np.uint8, offset=header
    )


def fashion_images(part: str) -> Array:
    return fashion_file(f"{part}-images-idx3", 16).reshape(-1, 784).astype(np.float32) / np.float32(255)


def fashion_labels(part: str) -> Array:
    return fashion_file(f"{part}-labels-idx1", 8)


def moons(rows: int) -> Dataset:
    """Even rows are one moon, and odd rows the other."""

    def draw(random: np.random.Generator) -> Array:
        angles = random.uniform(0, np.pi, rows)
        points = np.column_stack([np.cos(angles), np.sin(angles)])
        points[1::2] = [1, 0.5] - points[1::2]
        return np.asarray(points + random.normal(0, 0.05, points.shape))

    return Dataset(f"moons_{rows}", f"{count_name(rows)} x 2, two moons", draw)


def draw_swiss_roll(random: np.random.Generator) -> Array:
    turns = random.uniform(1.5 * np.pi, 4.5 * np.pi, 5000)
    return np.column_stack([turns * np.cos(turns), random.uniform(0, 21, len(turns)), turns * np.sin(turns)])


def draw_factors(random: np.random.Generator) -> Array:
    common = random.standard_normal((200_000, 5)) @ random.standard_normal((5, 32))
    return np.asarray(common + random.standard_normal(common.shape) * random.uniform(0.5, 2, 32))


def draw_signals(random: np.random.Generator) -> Array:
    return np.column_stack([random.laplace(size=(500_000, 4)), random.uniform(-1, 1, (500_000, 4))])


PLANE = blobs(2_000_000, 2, 100, 25)
EIGHT = blobs(2_000_000, 8, 16, 2)
THIRTY_TWO = blobs(500_000, 32, 64, 1)
MIXTURE_8 = blobs(500_000, 8, 16, 2)
MIXTURE_32 = blobs(200_000, 32, 16, 1)
FASHION = Dataset("fashion", "Fashion-MNIST, 60k x 784", lambda _: fashion_images("train"))
EMBEDDINGS = Dataset("embeddings", "100k x 768 unit vectors", lambda random: draw_embeddings(random, 100_000, 768))
EMBEDDINGS_256 = Dataset(
    "embeddings_256", "100k x 256 unit vectors", lambda random: draw_embeddings(random, 100_000, 256)
)
EMBEDDINGS_3072 = Dataset(
    "embeddings_3072", "2k x 3,072 unit vectors", lambda random: draw_embeddings(random, 2_000, 3072)
)
GROUPS = Dataset(
    "groups",
    "10,000 groups of 100 x 8",
    lambda random: np.vstack([draw_blobs(random, 100, 8, 3, 2) for _ in range(10_000)]),
)
UNIFORM = Dataset("uniform", "500k x 8, uniform", lambda random: random.uniform(size=(500_000, 8)))
LOGNORMAL = Dataset("lognormal", "500k x 8, lognormal", lambda random: random.lognormal(size=(500_000, 8)))
SWISS_ROLL = Dataset("swiss_roll", "5k x 3, swiss roll", draw_swiss_roll)
FACTORS = Dataset("factors", "200k x 32, 5 factors", draw_factors)
SIGNALS = Dataset(
    "signals",
    "500k x 8, mixed signals",
    lambda random: np.asarray(draw_signals(random) @ random.standard_normal((8, 8))),
)
FASHION_TEST = Dataset("fashion_test", "Fashion-MNIST, 10k other images", lambda _: fashion_images("t10k"))
SKEWED = Dataset("skewed", "500k x 3, lognormal", lambda random: random.lognormal(size=(500_000, 3)))
FEW_WIDE = Dataset("few_wide", "300 x 4,096 unit vectors", lambda random: draw_embeddings(random, 300, 4096))
