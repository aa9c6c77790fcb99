"""Runs one measurement: python -m benchmarks NAME [--quick] [--save]"""

import argparse
import importlib
import pkgutil
import shlex
import sys

from benchmarks import measurements
from benchmarks.support import results


def main(arguments):
    names = [module.name for module in pkgutil.iter_modules(measurements.__path__)]
    chooser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    chooser.add_argument("name", choices=names, help="see benchmarks/README.md")
    name = chooser.parse_args(arguments[:1]).name
    measurement = importlib.import_module(f"benchmarks.measurements.{name}")

    parser = argparse.ArgumentParser(
        f"python -m benchmarks {name}",
        description=measurement.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    purpose = parser.add_mutually_exclusive_group()
    purpose.add_argument("--quick", action="store_true", help="a small sample, to see that it runs")
    purpose.add_argument("--save", action="store_true", help="write it to benchmarks/results")
    if hasattr(measurement, "add_options"):
        measurement.add_options(parser)
    options = parser.parse_args(arguments[1:])

    result = measurement.measure(options)
    print(*result.tables, sep="\n\n")
    if options.save:
        command = f"python -m benchmarks {shlex.join(arguments)}"
        print("\nSaved to", results.save(name, command, result))
    if options.quick:  # So small a sample contradicts nothing.
        return 0
    for claim in result.missed:
        print("Missed this claim:", claim)
    return int(bool(result.missed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
