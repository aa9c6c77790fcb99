"""Adaptive selection in a loop of your own: shorten a tour of 100 cities with three moves."""

import numpy as np

import opselect

rng = np.random.default_rng(1)
cities = rng.random(100) + 1j * rng.random(100)


def length(tour):
    stops = cities[tour]
    return np.abs(stops[1:] - stops[:-1]).sum() + abs(stops[0] - stops[-1])


def reverse(tour, i, j):
    return np.concatenate([tour[:i], tour[i : j + 1][::-1], tour[j + 1 :]])


def relocate(tour, i, j):
    return np.concatenate([tour[:i], tour[i + 1 : j + 1], tour[i : i + 1], tour[j + 1 :]])


def swap(tour, i, j):
    child = tour.copy()
    child[i], child[j] = tour[j], tour[i]
    return child


selector = opselect.Selector([reverse, relocate, swap], seed=1)
tour = rng.permutation(len(cities))
first = shortest = length(tour)
for i, j in np.sort(rng.integers(len(cities), size=(30_000, 2))).tolist():
    choice = selector.select()
    child = choice.operator(tour, i, j)
    found = length(child)
    accepted = found < shortest
    selector.report(choice, shortest, found, accepted=accepted)
    if accepted:
        tour, shortest = child, found

print(f"tour length: {first:.2f} at first, {shortest:.2f} now\n")
print(selector.summary())
