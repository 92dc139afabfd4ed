"""The examples, and every ```sql block of the README and the docs, run as they are written."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```sql" in page.read_text()]

# Lines that each example prints, known from how its data is made. One with a backslash is a regular expression.
EXPECTED = {
    "segments": [
        # Each kind of customer lies apart, so one condition picks it exactly, and every refit finds it.
        *(rf'{segment}\|"(age|income|plan)" [<>=]+ \S+\|1\|1' for segment in (1, 2, 3)),
        *(f"{segment}|1.00" for segment in (1, 2, 3)),
        "1|free|500",
        "2|family|300",
        "3|basic|800",
        "1|same|0.50|0.31|",
        "2|same|0.30|0.19|",
        "3|moved|0.20|0.50|age rose",
    ],
    "topics": [
        r'1\|invoice\|300\|\{("billing \d+",?){3}\}',
        r'2\|parcel\|250\|\{("shipping \d+",?){3}\}',
        r'3\|refund\|200\|\{("returns \d+",?){3}\}',
        r'4\|password\|150\|\{("login \d+",?){3}\}',
        "100|100",
        "1|invoice|same",
        "2|parcel|same",
        "3|refund|same",
        "4|password|same",
        "5|offline|new",
    ],
    "anomalies": [
        *("1|f", "2|t", "3|f", "4|t", "5|t"),
        # Device 3 runs at 214.5 V, give or take 1, and idles at 30 degrees, give or take 2.
        r"2\|volts\|238\.5\|21[345](\.\d+)?",
        r"4\|celsius\|55\|(2[89]|3[012])(\.\d+)?",
        "5|state|fault|idle",
    ],
    "signals": ["1|algebra, geometry, logic", "2|reading, vocabulary, writing", "1.00|1.00"],
    "zones": [
        "1|13.30|52.51|500|1.8",
        "2|13.45|52.49|300|1.8",
        "3|13.41|52.57|200|1.7",
        "by district|1|1250",
        "by district|2|750",
        "by district|3|500",
        # A third of 2,500 parcels, within 1%.
        *(rf"even\|{zone}\|(82[5-9]|83\d|84[01])" for zone in (1, 2, 3)),
    ],
    # These texts differ between versions of PostgreSQL, but each has several timeouts and costs.
    "settings": [r"seq_page_cost\|\{.*_cost.*\}", r"statement_timeout\|\{.*_timeout.*\}"],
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
    for plot in tmp_path.glob("**/*.svg"):
        assert plot.read_text().startswith("<svg"), plot


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_page(page, db, tmp_path):
    """A ```text block right after a ```sql block is what that prints."""
    text = page.read_text()
    lines = run("\n".join(re.findall(r"```sql\n(.*?)```", text, re.DOTALL)), db, tmp_path)
    for shown in re.findall(r"```\n\n```text\n(.*?)```", text, re.DOTALL):
        for row in shown.splitlines()[2:]:
            assert "|".join(cell.strip() for cell in row.split("|")) in lines
