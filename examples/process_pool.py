"""Slow evaluations in a process pool, in a search that survives being killed.

    python examples/process_pool.py             # starts a search, kills it, and resumes it
    python examples/process_pool.py run.json    # one search, which resumes from the file

It tunes the three gains of a controller. The checkpoint holds the selector with its pending
choices, and the candidates that were being evaluated, which are simply submitted again.
"""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import opselect

EVALUATIONS, WORKERS = 120, 4
STEP_SIZES = {"leap": 1.0, "step": 0.2, "nudge": 0.01}


def settling_error(gains):
    """How far a mass on a spring strays under PID control, plus a little for the effort."""
    time.sleep(0.03)  # stands for a slow simulator
    proportional, integral, derivative = gains
    position = speed = accumulated = total = 0.0
    for _ in range(1000):
        error = 1 - position
        accumulated += 0.01 * error
        force = proportional * error + integral * accumulated - derivative * speed
        speed += 0.01 * (min(max(force, -5), 5) - position - 0.2 * speed)
        position += 0.01 * speed
        total += 0.01 * (abs(error) + 0.01 * abs(force))
    return total


def leave_with_parent():
    """Workers would otherwise outlive a search that is killed."""

    def watch():
        multiprocessing.parent_process().join()
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def search(checkpoint):
    if checkpoint.exists():
        state = json.loads(checkpoint.read_text())
        selector = opselect.Selector.from_json(state["selector"], STEP_SIZES)
        print(f"resuming after {state['done']} evaluations, {selector.pending} choices pending")
    else:
        gains = [0.5, 0.5, 0.5]
        state = {"gains": gains, "error": settling_error(gains), "done": 0, "jobs": []}
        selector = opselect.Selector(STEP_SIZES, seed=1)
    jobs = state["jobs"]

    with ProcessPoolExecutor(WORKERS, initializer=leave_with_parent) as pool:
        futures = [pool.submit(settling_error, job["gains"]) for job in jobs]
        while state["done"] < EVALUATIONS:
            while len(jobs) < min(WORKERS, EVALUATIONS - state["done"]):
                choice = selector.select()
                noise = np.random.default_rng(choice.id).normal(0, choice.operator, 3)
                gains = (state["gains"] * np.exp(noise)).tolist()
                jobs.append({"choice": choice.id, "gains": gains, "parent": state["error"]})
                futures.append(pool.submit(settling_error, gains))

            # Any order would do. The oldest first makes the run repeatable, killed or not.
            job, error = jobs.pop(0), futures.pop(0).result()
            accepted = error < state["error"]
            selector.report(job["choice"], job["parent"], error, accepted=accepted)
            if accepted:
                state.update(gains=job["gains"], error=error)
            state.update(done=state["done"] + 1, selector=selector.to_json())

            # Written aside and then renamed, so that a kill never leaves half a file.
            draft = checkpoint.with_name(checkpoint.name + ".part")
            draft.write_text(json.dumps(state))
            draft.replace(checkpoint)

    print(f"gains {np.round(state['gains'], 2)} leave an error of {state['error']:.4f}\n")
    print(selector.summary())


def demonstrate():
    with tempfile.TemporaryDirectory() as folder:
        checkpoint = Path(folder, "run.json")
        with subprocess.Popen([sys.executable, __file__, checkpoint]) as first:
            while first.poll() is None and not checkpoint.exists():
                time.sleep(0.3)
            first.kill()
        print("killed the search")
        search(checkpoint)


if __name__ == "__main__":
    search(Path(sys.argv[1])) if sys.argv[1:] else demonstrate()
