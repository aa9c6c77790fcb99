"""Adaptive Pursuit as a careful programmer would write it in Python: the peer to beat."""

import random


class HandwrittenPursuit:
    __slots__ = ("alpha", "beta", "p_max", "p_min", "probability", "quality", "random")

    def __init__(self, size, p_min, alpha, beta, seed=0):
        self.p_min, self.alpha, self.beta = p_min, alpha, beta
        self.p_max = 1 - (size - 1) * p_min
        self.quality = [1.0] * size
        self.probability = [1 / size] * size
        self.random = random.Random(seed).random

    def select(self):
        point = self.random()
        for index, probability in enumerate(self.probability):
            point -= probability
            if point < 0:
                return index
        return index

    def update(self, index, reward):
        quality, beta = self.quality, self.beta
        quality[index] += self.alpha * (reward - quality[index])
        best = quality.index(max(quality))
        keep, floor = 1 - beta, beta * self.p_min
        self.probability = probability = [keep * p + floor for p in self.probability]
        probability[best] += beta * (self.p_max - self.p_min)
