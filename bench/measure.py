"""What the sections of the benchmark share."""

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from database import Database

SEEDS = range(int(os.environ.get("BENCH_SEEDS", "3")))

# The row of a Markdown table, by column.
Row = dict[str, str]


@dataclass(frozen=True)
class Case:
    name: str
    run: Callable[[Database], Row]


Section = Callable[[], Iterator[Case]]


@dataclass(frozen=True)
class Outcome:
    """Medians over the seeds."""

    seconds: float
    quality: float

    @staticmethod
    def of(runs: list[tuple[float, float]]) -> "Outcome":
        seconds, quality = np.median(runs, axis=0)
        return Outcome(float(seconds), float(quality))


def time_peer(fit: Callable[[int], Any], quality: Callable[[Any], float]) -> Outcome:
    runs = []
    for seed in SEEDS:
        start = time.perf_counter()
        fitted = fit(seed)
        runs.append((time.perf_counter() - start, quality(fitted)))
    time.sleep(0.3)  # A peer's threads spin for a while after it returns.
    return Outcome.of(runs)


def time_ours(
    db: Database, query: str, quality: Callable[[list[bytes]], float], options: Mapping[str, object] | None = None
) -> Outcome:
    """`query` returns models, and has OPTIONS where the options go."""
    runs = []
    for seed in SEEDS:
        seconds, rows = db.timed(query.replace("OPTIONS", f"'{json.dumps({'seed': seed, **(options or {})})}'"))
        runs.append((seconds, quality([model for (model,) in rows])))
    return Outcome.of(runs)


def fact(db: Database, name: str) -> Callable[[list[bytes]], float]:
    """Sums a figure of model_info over the models."""
    query = "SELECT sum((model_info(m) ->> %s)::float8) FROM unnest(%b::bytea[]) m"
    return lambda models: float(db.value(query, [name, models]))


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def speed_up(peer_seconds: float, seconds: float) -> Row:
    return {"speed-up": f"{peer_seconds / seconds:.1f}x"}
