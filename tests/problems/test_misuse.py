import subprocess
import sys

import misuse_of_problems


def test_no_misuse_of_the_compiled_searches_crashes_the_interpreter():
    # The time limit only ends a compiled loop that would never return.
    process = subprocess.run(
        [sys.executable, "-W", "ignore", misuse_of_problems.__file__],
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert process.returncode == 0, process.stdout + process.stderr
    assert process.stdout.splitlines() == list(misuse_of_problems.CASES)
