"""Adaptive selection inside other frameworks: `alns`, `deap`, `optuna` and `pymoo`.

Import the module that you need. Each needs its framework, which the extra of that name installs.
"""
