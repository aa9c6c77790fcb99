"""The lab: does adapting help on my problem, and which method is best there?"""

# ruff: noqa: E402

from opselect.extras import require

require("lab", "filelock", "jinja2", "joblib", "matplotlib", "rich", "scipy")

from opselect.lab.scenario import Scenario
from opselect.lab.shapes import shapes
from opselect.lab.simulator import Simulation, simulate
from opselect.lab.table_scenario import TableScenario

__all__ = ["Scenario", "Simulation", "TableScenario", "shapes", "simulate"]
