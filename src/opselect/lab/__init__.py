"""The lab: does adapting help on my problem, and which method is best there?"""

# ruff: noqa: E402

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from opselect.support.extras import require

require(
    "lab",
    "cloudpickle",
    "cmaes",
    "filelock",
    "jinja2",
    "joblib",
    "matplotlib",
    "psutil",
    "rich",
    "scipy",
)

from opselect.lab.simulation.random_worlds import RandomWorld
from opselect.lab.simulation.scenario import Scenario
from opselect.lab.simulation.shapes import shapes
from opselect.lab.simulation.simulator import Simulation, simulate
from opselect.lab.simulation.table_scenario import Accident, TableScenario
from opselect.lab.studies.inputs import Case, Contender
from opselect.lab.studies.runs import SearchError

if TYPE_CHECKING:
    from opselect.lab.comparison import Comparison, compare
    from opselect.lab.findings.convergence import Convergence
    from opselect.lab.fitting.fit import Fit, fit
    from opselect.lab.loading import load
    from opselect.lab.statistics.differences import Difference
    from opselect.lab.tuning import Tuning, tune

__all__ = [
    "Accident",
    "Case",
    "Comparison",
    "Contender",
    "Convergence",
    "Difference",
    "Fit",
    "RandomWorld",
    "Scenario",
    "SearchError",
    "Simulation",
    "TableScenario",
    "Tuning",
    "compare",
    "fit",
    "load",
    "shapes",
    "simulate",
    "tune",
]

# Every worker imports this package, and needs neither SciPy nor Matplotlib, which take a second.
_ON_DEMAND = {
    "Comparison": "comparison:Comparison",
    "Convergence": "findings.convergence:Convergence",
    "Difference": "statistics.differences:Difference",
    "Fit": "fitting.fit:Fit",
    "Tuning": "tuning:Tuning",
    "compare": "comparison:compare",
    "fit": "fitting.fit:fit",
    "load": "loading:load",
    "plots": "plots",
    "tune": "tuning:tune",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _ON_DEMAND:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return resolve_name(f"{__name__}.{_ON_DEMAND[name]}")

    def __dir__() -> list[str]:
        return [*globals(), *_ON_DEMAND]
