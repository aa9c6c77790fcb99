"""One self-contained HTML page: the verdict, then the evidence, then how to repeat the study."""

import base64
import io
import os
import platform
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import matplotlib
import numpy
import scipy
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import opselect
from opselect.lab.reports.tables import TEMPLATES, Table
from opselect.support.files import write_file

LARGEST_DRAWN = 1e150  # Matplotlib's own arithmetic overflows on an axis with far larger numbers.


@dataclass(frozen=True)
class Chart:
    """A figure, or the axes that a function of `plots` returned, with its caption."""

    figure: Figure | Axes
    caption: str

    def data_url(self) -> str:
        """The figure as an SVG image that needs no file."""
        figure = self.figure.figure.figure
        svg = io.BytesIO()
        # The browser sets the text, so it also has the letters that Matplotlib's font lacks.
        # A fixed salt and no date make the same figure the same bytes.
        with (
            matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "opselect"}),
            warnings.catch_warnings(),
        ):
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure.savefig(svg, format="svg", metadata={"Date": None})
        return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


@dataclass(frozen=True)
class Section:
    """A heading over paragraphs, tables and charts. A `folded` one opens on a click."""

    title: str
    blocks: Sequence[str | Table | Chart]
    folded: bool = False


@dataclass(frozen=True)
class Page:
    """A report. Every string in it is shown as text, never read as HTML.

    Attributes:
        title: What was studied.
        verdict: The answer, in a plain sentence or two.
        sections: The evidence.
        facts: Versions, seeds and parameters, listed at the end.
    """

    title: str
    verdict: str
    sections: Sequence[Section] = ()
    facts: Mapping[str, object] = field(default_factory=dict)

    def to_html(self) -> str:
        """The whole page, which loads nothing from elsewhere."""
        return TEMPLATES.get_template("page.html").render(page=self)

    def write(self, path: str | os.PathLike[str]) -> Path:
        """Save the page, making its folder if need be, and return its path."""
        html = self.to_html()
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, html)
        return path


def versions() -> dict[str, str]:
    """The versions that results depend on, for a page's `facts`."""
    return {
        "opselect": opselect.__version__,
        "Python": platform.python_version(),
        "NumPy": numpy.__version__,
        "SciPy": scipy.__version__,
    }
