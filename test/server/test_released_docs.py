"""The SQL in the README, the docs and the examples of each earlier release still runs."""

import re

import pytest
from test_docs import ROOT, run


def released_scripts():
    """A stored file holds several scripts, each after a line that names its source."""
    for path in sorted(ROOT.glob("test/data/sql_*/*.sql")):
        _, *parts = re.split(r"^-- From (\S+)\n", path.read_text(), flags=re.MULTILINE)
        for source, script in zip(parts[::2], parts[1::2], strict=True):
            yield pytest.param(script, id=f"{path.parent.name}/{source}")


SCRIPTS = list(released_scripts())


def test_the_scripts_are_found():
    assert len(SCRIPTS) >= 14


@pytest.mark.parametrize("script", SCRIPTS)
def test_released_sql_runs(script, db, tmp_path):
    run(script, db, tmp_path)
