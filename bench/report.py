"""A section's results as a Markdown table, on the screen and in the manual."""

import re
from pathlib import Path

from measure import Row


def line(cells: list[str]) -> str:
    return "| " + " | ".join(cells) + " |"


class Table:
    def __init__(self, title: str) -> None:
        self.title = title
        self.columns: list[str] = []
        self.rows: dict[str, str] = {}

    def head(self) -> list[str]:
        return [line(["case", *self.columns]), line(["---"] * (len(self.columns) + 1))]

    def add(self, case: str, row: Row) -> None:
        if not self.rows:
            self.columns = list(row)
            print(f"\n## {self.title}\n", *self.head(), sep="\n")
        self.rows[case] = line([case, *(row.get(column, "") for column in self.columns)])
        print(self.rows[case], flush=True)

    def write_into(self, page: Path) -> None:
        """The table stands under the comment `<!-- bench: TITLE -->`. Cases that were not run keep their rows."""
        if not self.rows:
            return
        text = page.read_text()
        place = re.search(rf"<!-- bench: {re.escape(self.title)} -->\n((?:\|.*\n)*)", text)
        if place is None:
            raise ValueError(f"{page} has no place for the section {self.title!r}")
        old = place[1].splitlines()
        rows = {each.split("|")[1].strip(): each for each in old[2:]} | self.rows
        head = max(old[:2], self.head(), key=lambda lines: "".join(lines).count("|"))
        page.write_text(text[: place.start(1)] + "\n".join([*head, *rows.values(), ""]) + text[place.end(1) :])
