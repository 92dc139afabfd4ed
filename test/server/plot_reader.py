"""Reads a plot's SVG back into values."""

import re
from xml.etree import ElementTree

import numpy as np

SVG = "{http://www.w3.org/2000/svg}"
BLOBS = """(SELECT 10 * mod(i, 3) + sin(i) AS a, 7 * (mod(i, 3) = 1)::int + cos(i * 1.7) AS b, sin(i * i) AS noise
            FROM generate_series(1, 300) i) blobs"""


class Plot:
    def __init__(self, text):
        assert text.isascii()
        assert len(text) < 1_000_000
        self.root = ElementTree.fromstring(text)
        assert self.root.tag == f"{SVG}svg"
        assert {element.tag.removeprefix(SVG) for element in self.root.iter()} <= {
            *("svg", "title", "g", "path", "polyline", "text")
        }
        for element in self.root.iter():
            assert not any(re.search("nan|inf", value) for value in element.attrib.values())
        self.title = self.root.find(f"{SVG}title").text

    def groups(self, name):
        return self.root.findall(f".//{SVG}g[@class='{name}']")

    def texts(self, name):
        return [text.text or "" for text in self.groups(name)[0].iter(f"{SVG}text")]

    def pixels(self, group):
        return np.array([re.match(r"M(\S+) (\S+?)[mh]", path.get("d")).groups() for path in group], dtype=float)

    def values(self, axis, pixels):
        """Reads positions off the tick labels of the first chart."""
        ticks = list(self.groups(f"{axis}-ticks")[0])
        baseline = 4.5 if axis == "y" else 0
        line = np.polyfit([float(tick.get(axis)) - baseline for tick in ticks], [float(tick.text) for tick in ticks], 1)
        return np.polyval(line, pixels)

    def points(self, group):
        pixels = self.pixels(group)
        return np.column_stack([self.values("x", pixels[:, 0]), self.values("y", pixels[:, 1])])

    def series(self, name):
        """The marks that have the color of this entry in the legend."""
        color = self.groups("legend")[0].findall(f"{SVG}path")[self.texts("legend").index(name)].get("fill")
        return next(group for group in self.groups("marks") if group.get("fill") == color)

    def size(self):
        return float(self.root.get("width")), float(self.root.get("height"))

    def boxes(self):
        """The lines of text, the color, and the left, right and middle height of each."""
        for group in self.groups("box"):
            corners = np.array(group[0].get("d").strip("Mz").split(), dtype=float).reshape(4, 2)
            lines = [text.text for text in group[1:]]
            yield lines, group[0].get("fill"), corners[:, 0].min(), corners[:, 0].max(), corners[:, 1].mean()

    def names(self):
        """The left, top, right and bottom of each name on a map, in a font with letters 0.6 em wide."""
        group = self.groups("names")[0]
        scale = float(group.get("transform").removeprefix("scale(").removesuffix(")"))
        extents = {}
        for lines in group:
            x, half = float(lines[0].get("x")), max(len(line.text) for line in lines) * 0.3 * 13
            extent = [x - half, float(lines[0].get("y")) - 11, x + half, float(lines[-1].get("y")) + 3]
            extents[" ".join(line.text for line in lines)] = scale * np.array(extent)
        return extents

    def mark_count(self):
        return sum(len(group) for group in self.groups("marks"))


def value(db, query, *parameters):
    return db.execute(query, parameters or None).fetchone()[0]


def plot(db, query, *parameters):
    return Plot(value(db, query, *parameters))
