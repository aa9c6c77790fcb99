"""python -m benchmarks.pages"""

from benchmarks.pages import rendered

for path, text in rendered().items():
    path.write_text(text, encoding="utf-8")
