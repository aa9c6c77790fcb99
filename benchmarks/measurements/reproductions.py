"""The verdicts and main tables of `opselect reproduce thierens` and `dacosta --full`."""

from benchmarks.support.results import Result, Table
from opselect.lab.reproduce import dacosta, thierens


def plain(title, table):
    columns = {name: table.formats.get(name, "") for name in table.columns}
    return Table(title, columns, [list(row) for row in table.rows])


def measure(options):
    runs = {"runs": 2} if options.quick else {}
    papers = {
        "Thierens (2005)": thierens.reproduce(**runs),
        "Da Costa et al. (2008)": dacosta.reproduce(**runs, full=not options.quick),
    }
    pursuit, bandits = papers.values()
    verdicts = [[name, found.page.verdict] for name, found in papers.items()]
    tables = [
        Table("Verdicts", {"paper": "", "verdict": ""}, verdicts),
        plain("Thierens: every figure", pursuit.tables["figures"]),
        plain("Da Costa et al.: the published settings", bandits.tables["totals"]),
        plain("Da Costa et al.: our best settings", bandits.tables["methods"]),
        plain("Da Costa et al.: the conclusions", bandits.tables["conclusions"]),
    ]
    missed = [f"{name} is reproduced" for name, found in papers.items() if not found.agrees]
    return Result(tables, "from 0", missed)
