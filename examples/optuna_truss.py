"""Optuna with `AdaptiveNSGAIISampler`: trade a two-bar truss's volume against its stress."""

import math

import optuna

from opselect.adapters.optuna import AdaptiveNSGAIISampler


def truss(trial):
    """Two bars, anchored 4 m and 1 m to either side, hold 100 kN."""
    left = trial.suggest_float("left section (m²)", 1e-5, 1e-2, log=True)
    right = trial.suggest_float("right section (m²)", 1e-5, 1e-2, log=True)
    depth = trial.suggest_float("depth (m)", 1, 3)
    long, short = math.hypot(4, depth), math.hypot(1, depth)
    stress = max(20 * long / (depth * left), 80 * short / (depth * right))
    trial.set_constraint("yield", stress - 1e5)
    return left * long + right * short, stress


optuna.logging.set_verbosity(optuna.logging.WARNING)
sampler = AdaptiveNSGAIISampler(population_size=25, seed=1)
study = optuna.create_study(directions=["minimize", "minimize"], sampler=sampler)
study.optimize(truss, n_trials=400)

volume, stress = min(trial.values for trial in study.best_trials)
print(f"{len(study.best_trials)} trusses: the lightest takes {volume:.4f} m³ at {stress:.0f} kPa\n")
print(sampler.summary())
