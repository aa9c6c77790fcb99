"""Many simulations on many cores. Each has its own seed, so the workers change no result.

Every worker imports this module, so it imports neither SciPy nor Matplotlib.
"""

from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple, TypeVar

from joblib import Parallel, delayed

from opselect import Policy
from opselect.core.stream import derive_key
from opselect.lab.simulation.simulator import Simulation, simulate
from opselect.lab.simulation.table_scenario import TableScenario
from opselect.support.checks import whole

Key = TypeVar("Key", bound=Hashable)
Progress = Callable[[float, float, str], None]

# Enough work, about 0.2 s, to outweigh sending it to another process.
STEPS_IN_A_TASK = 5_000_000
# Every run's figures are kept, at 24 bytes a run.
MAX_RUNS = 25_000_000


class Job(NamedTuple):
    """The arguments of one call of `simulate`, but for the seed."""

    policy: Policy
    scenario: TableScenario
    runs: int
    points: int = 1


class Sweeper:
    """Runs named batches of jobs. A job's seed follows from `seed`, the batch and the job's key."""

    def __init__(self, seed: int, workers: int | None, progress: Progress | None) -> None:
        self.seed, self.progress = seed, progress
        self.workers = -1 if workers is None else whole("workers", workers)

    def __call__(self, name: str, jobs: Mapping[Key, Job]) -> dict[Key, Simulation]:
        runs = sum(job.runs for job in jobs.values())
        if runs > MAX_RUNS:
            raise ValueError(
                f"that would be {runs:,} runs, and the limit is {MAX_RUNS:,}: ask for fewer"
            )
        tasks: list[list[tuple[Job, int]]] = []
        steps: list[float] = []
        for key, job in jobs.items():
            if not tasks or steps[-1] >= STEPS_IN_A_TASK:
                tasks.append([])
                steps.append(0)
            tasks[-1].append((job, derive_key(self.seed, f"{name} {key}")))
            steps[-1] += job.runs * job.scenario.budget
        parallel = Parallel(self.workers, return_as="generator", batch_size=1)
        results: list[Simulation] = []
        done, total = 0.0, sum(steps)
        for finished, size in zip(parallel(map(delayed(_run), tasks)), steps, strict=True):
            results += finished
            done += size
            if self.progress:
                self.progress(done, total, name)
        return dict(zip(jobs, results, strict=True))


def _run(task: list[tuple[Job, int]]) -> list[Simulation]:
    return [
        simulate(job.policy, job.scenario, job.runs, seed, points=job.points) for job, seed in task
    ]
