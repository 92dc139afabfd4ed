"""Runs the benchmark, and prints it as Markdown tables."""

import argparse
import re
import warnings
from importlib.metadata import version
from pathlib import Path

import chart
import decisions
import kmeans
import many_centers
import maps
import memory
import methods
import mixtures
import quality
import real_data
import report
import scans
import topics
import windows
from database import Database
from measure import Section

SECTIONS: dict[str, Section] = {
    "k-means": kmeans.headline,
    "many centers": many_centers.cases,
    "mixtures": mixtures.cases,
    "narrow PCA and sketches": scans.streaming,
    "wide PCA": scans.wide,
    "scoring": scans.scoring,
    "small queries": scans.small,
    "other calls and shapes": kmeans.variants,
    "maps": maps.cases,
    "other methods": methods.against_peers,
    "large inputs": methods.on_large_inputs,
    "topics": topics.speed_cases,
    "quality of topics": topics.quality_cases,
    "nearest neighbors": windows.against_peer,
    "duplicates": windows.duplicates,
    "growth of window functions": windows.growth,
    "memory": memory.cases,
    "time per row": memory.growth,
    "quality of k-means": quality.kmeans_sets,
    "quality on shapes": quality.shape_sets,
    "real tables": real_data.tables,
    "default fits on real tables": real_data.default_fits,
    "real classes": real_data.classes,
    "real anomalies": real_data.anomalies,
    "rules": decisions.rule_cases,
    "acting on clusters": decisions.cluster_cases,
    "anomalies and gaps": decisions.anomaly_cases,
}
CHARTED = ("k-means", "mixtures")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help='a regular expression for "section: case"')
    parser.add_argument("--chart", type=Path, help="write the speed-ups to this SVG file")
    parser.add_argument("--page", type=Path, help="replace the rows that were measured in this Markdown file")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")

    db = Database()
    db.run("LOAD 'pg_unsupervised'")
    peers = ", ".join(f"{name} {version(name)}" for name in ("scikit-learn", "scikit-learn-intelex", "faiss"))
    print(f"PostgreSQL {db.value('SHOW server_version')}, {db.value('SHOW pg_unsupervised.simd')}; {peers}")
    speed_ups = {}
    for title, section in SECTIONS.items():
        table = report.Table(title)
        for case in section():
            if not re.search(arguments.only, f"{title}: {case.name}"):
                continue
            row = case.run(db)
            table.add(case.name, row)
            if title in CHARTED:
                speed_ups[f"{title}: {case.name}"] = float(row["speed-up"].removesuffix("x"))
        if arguments.page:
            table.write_into(arguments.page)
    if arguments.chart:
        chart.draw(speed_ups, arguments.chart)


if __name__ == "__main__":
    main()
