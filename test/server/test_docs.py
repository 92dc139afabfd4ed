"""The examples, and every ```sql block of the README and the docs, run as they are written."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```sql" in page.read_text()]

# Lines that each example prints, known from how its data is made.
EXPECTED = {
    "segments": ["1|free|500", "2|family|300", "3|basic|800"],
    "topics": [rf'{topic}\|200\|\{{"(\w+) \d+","\1 \d+","\1 \d+"\}}' for topic in range(1, 6)],
    "anomalies": ["27|238.5|9|f", "3|238.5|9|t", "3|214.5|1|f", "3|214.5|5|t"],
    "signals": ["1|algebra, geometry, logic", "2|reading, vocabulary, writing", "1.00|1.00"],
    "zones": ["1|13.30|52.51|500|1.8", "2|13.45|52.49|300|1.8", "3|13.41|52.57|200|1.7"],
}


def run(script, db, directory):
    if "CREATE EXTENSION pg_unsupervised;" in script:
        db.execute("DROP EXTENSION pg_unsupervised")
    (directory / "examples").symlink_to(ROOT / "examples")
    command = ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", db.info.dbname]
    result = subprocess.run(command, input=script, cwd=directory, text=True, capture_output=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.sql")), ids=lambda path: path.stem)
def test_example(example, db, tmp_path):
    lines = run(example.read_text(), db, tmp_path)
    assert lines
    for expected in EXPECTED.get(example.stem, []):
        assert any(line == expected or ("\\" in expected and re.fullmatch(expected, line)) for line in lines), lines


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_page(page, db, tmp_path):
    """A ```text block right after a ```sql block is what that prints."""
    text = page.read_text()
    lines = run("\n".join(re.findall(r"```sql\n(.*?)```", text, re.DOTALL)), db, tmp_path)
    for shown in re.findall(r"```\n\n```text\n(.*?)```", text, re.DOTALL):
        for row in shown.splitlines()[2:]:
            assert "|".join(cell.strip() for cell in row.split("|")) in lines
