import csv
import io
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opselect.lab.reports.tables import Table


def test_numbers_are_rounded_for_the_eye_and_whole_in_csv():
    row = [np.float64(1 / 3), np.int64(12345), -98765.4321, None, float("nan"), 0.5]
    table = Table(list("abcdef"), [row], formats={"f": ".0%"})
    assert table.cells() == [["0.3333", "12,345", "-98,765", "", "n/a", "50%"]]
    assert table.to_csv().splitlines()[1] == '0.3333333333333333,12345,-98765.4321,"",nan,0.5'


def test_latex_escapes_its_signs():
    latex = Table(["p_min", "α"], [[r"[a] 5% & \input{x}", 2]], "#1").to_latex()
    assert r"\caption{\#1}" in latex
    assert r"\begin{tabular}{lr}" in latex
    assert r"p\_min & $\alpha$ \\" in latex
    assert r"{[}a{]} 5\% \& \textbackslash{}input\{x\} & 2 \\" in latex


def test_text_aligns_wide_letters():
    assert Table(["name", "n"], [["交换", 1]]).to_text() == "name  n\n----  -\n交换  1"


@given(st.text('=+-@ \t\r\n\x1b\x9b",;<a'))
def test_no_label_becomes_a_formula_a_tag_or_an_escape_code(label):
    table = Table([label], [[label]], label)
    rows = list(csv.reader(io.StringIO(table.to_csv())))
    assert [len(row) for row in rows] == [1, 1]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for (cell,) in rows)
    assert table.to_text().replace("\n", "").isprintable()
    assert "<a" not in table.to_html()


def test_records_may_lack_columns_and_rows_may_not():
    assert Table.from_records([{"a": 1}, {"b": 2}]).rows == [[1, None], [None, 2]]
    with pytest.raises(ValueError, match="Row 1 has 1 cells for 2 columns"):
        Table(["a", "b"], [[1]])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_a_long_and_wide_table_compiles_and_fits_its_pages(tmp_path):
    rows = [[r"[a] \ $_^~ γΩ", "many words " * 12, row / 7, row] for row in range(90)]
    latex = Table(["label", "text", "mean", "n"], rows, "#1").to_latex()
    assert latex.count("many words") == 90 * 12
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(start + latex + r"\end{document}", encoding="utf-8")
    command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "paper.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert b"Overfull" not in log
    assert b"too large" not in log
