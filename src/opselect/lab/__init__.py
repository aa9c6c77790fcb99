"""The lab: does adapting help on my problem, and which method is best there?"""

from opselect.extras import require

require("lab", "filelock", "jinja2", "joblib", "matplotlib", "rich", "scipy")
