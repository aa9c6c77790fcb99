"""Tables in LaTeX that fit an article's page, with no package but `booktabs`."""

import math
import unicodedata

ROWS_ON_A_PAGE = 40
# Letters across a page in each size, counting two for the space between columns.
_SIZES = {"": 58, r"\small": 74, r"\footnotesize": 80, r"\scriptsize": 85}

_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    # At the start of a row, these would be read as arguments of the line break before them.
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
    | {"±": r"$\pm$", "×": r"$\times$", "≤": r"$\leq$", "≥": r"$\geq$", "−": "$-$"}
    | {c: f"$\\{unicodedata.name(c).split()[-1].lower()}$" for c in "αβγδεζηθικμνξπρστυφχψω"}
    | {c: f"$\\{unicodedata.name(c).split()[-1].title()}$" for c in "ΓΔΘΞΠΣΦΨΩ"}
    | {"λ": r"$\lambda$", "Λ": r"$\Lambda$"}
)


def table(headings: list[str], rows: list[list[str]], numeric: list[bool], caption: str) -> str:
    """A wide table is set smaller, then wrapped; a long one goes on in further tables."""
    natural = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
    room = max(_SIZES.values()) - 2 * len(natural)
    for most in range(max([12, *natural]), 11, -1):
        widths = [n if right else min(n, most) for n, right in zip(natural, numeric, strict=True)]
        if sum(widths) <= room:
            break
    across = sum(widths) + 2 * len(widths)
    size = next((size for size, letters in _SIZES.items() if across <= letters), r"\scriptsize")
    alignment = "".join(
        f"p{{{width / 2}em}}" if width < full else "r" if right else "l"
        for width, full, right in zip(widths, natural, numeric, strict=True)
    )
    height = max((math.ceil(n / w) for n, w in zip(natural, widths, strict=True) if w), default=1)
    count = max(1, ROWS_ON_A_PAGE // height)

    heading, *body = (
        " & ".join(cell.translate(_ESCAPES) for cell in row) + r" \\" for row in [headings, *rows]
    )
    lines = []
    for start in range(0, len(body) or 1, count):
        lines += [r"\begin{table}", r"\centering"]
        if caption:
            lines.append(
                rf"\caption{{{caption.translate(_ESCAPES)}{' (Continued.)' * bool(start)}}}"
            )
        if size:
            lines.append(size + r"\setlength{\tabcolsep}{4pt}")
        lines += [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", heading, r"\midrule"]
        lines += [*body[start : start + count], r"\bottomrule", r"\end{tabular}", r"\end{table}"]
    return "\n".join([*lines, ""])
