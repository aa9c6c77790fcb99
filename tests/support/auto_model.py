"""Auto in plain Python, written from docs/auto-model.md and in its symbols."""

from dataclasses import dataclass
from itertools import combinations
from math import exp, log, sqrt

TINY = 1e-30


@dataclass
class Operator:
    tries: int = 0
    c: float = 0.0
    n_c: float = 0.0
    t: float = 0.0
    D: float = 0.0
    rho: float = 0.0
    d: float = 0.0
    n_d: float = 0.0


class Hypothesis:
    def __init__(self, K, w=0.0, k=0.0):
        self.w, self.age, self.k = w, 0.0, k
        self.s, self.f, self.n, self.z, self.y = ([0.0] * K for _ in range(5))

    def pour(self, weight, into):
        self.w -= weight
        into.w += weight
        part = weight / (into.w + TINY)
        into.age += part * (self.age - into.age)
        into.k += part * (self.k - into.k)
        for name in "sfnzy":
            pairs = zip(getattr(into, name), getattr(self, name), strict=True)
            setattr(into, name, [own + part * (given - own) for own, given in pairs])


class Model:
    def __init__(self, K):
        self.K, self.first_cost = K, 1.0
        self.operators = [Operator() for _ in range(K)]
        self.hypotheses = [Hypothesis(K, w) for w in [0.13, 0.87] + [0.0] * 8]
        self.S = self.F = self.C = self.N = self.u = self.n_u = self.nu = self.n_nu = self.T = 0.0

    @property
    def typical(self):
        return (self.S + 0.5) / (self.S + self.F + 1)

    def prior(self, i, waiting=0):
        own, K = self.operators[i], self.K
        squares = [other.d for other in self.operators if other.n_d > 0]
        d = sum(squares) / len(squares) if squares else 0.0
        W0 = (self.n_nu * self.nu + 0.3 * d) / (self.n_nu + 1) + 1e-6
        B = max(d - W0, 0.25 * W0)
        W = max(W0, 0.01 * B)
        r = own.c * self.N / self.C if own.tries and self.C else 1.0
        a0 = 1.4 * min(10 / K, 1)
        a, b = a0 * sqrt(r), a0 * (1 - self.typical) / self.typical
        m, kappa = sqrt(r) * exp(min(W, 4) / 2), W / B
        phi = (0.004 * 8 / (K + 3) * (self.T - own.t) / (1 + waiting) / max(r / 30, 1)) ** 2
        return B, W, r, a, b, m, kappa, phi

    def estimate(self, i, waiting=0):
        """μ and σ."""
        B, W, r, a, b, m, kappa, phi = self.prior(i, waiting)
        psi = phi + (0.25 * self.operators[i].D) ** 2
        tau = min(max(2.5 * (W - 0.65), 0), 0.95)
        mu = square = 0.0
        for h in self.hypotheses:
            s, f, n, z, y = h.s[i], h.f[i], h.n[i], h.z[i], h.y[i]
            pi = a + b + phi * (s + f)
            p = (s + pi * a / (a + b)) / (s + f + pi)
            lam = kappa + psi * n
            x = (z + lam * m) / (n + lam)
            x += tau * (m * exp((y - n * log(sqrt(r))) / (n + lam)) - x)
            var_p = p * (1 - p) * pi / ((s + f + pi) * (a + b + 1))
            var_x = min(B * lam / (n + lam), 4)
            mu += h.w * p * x
            square += h.w * (p**2 + var_p) * x**2 * (1 + var_x)
        return mu, sqrt(square - mu**2)

    def summary(self, i):
        """The value and the uncertainty."""
        return [number * self.u / self.operators[i].c for number in self.estimate(i)]

    def score(self, i, epsilon, waiting=0):
        own = self.operators[i]
        B, W, r, a, b, m, _, phi = self.prior(i, waiting)
        mu, sigma = self.estimate(i, waiting)
        optimism = 0.28 + 0.3 * epsilon - 0.13 * log(1 + waiting / (own.tries + 1))
        v = max(mu + sigma * optimism, 0.01 * mu)
        chi = 1 + 6 * min(W, 0.5) / self.K
        if own.rho:
            hopeless = 0.0
            for h in self.hypotheses:
                pi = a + b + phi * (h.s[i] + h.f[i])
                hopeless += chi * m * a / (a + b) * h.w * pi / (h.s[i] + h.f[i] + pi)
            hopeless *= 1 + optimism * sqrt((1 + 1 / a) * (1 + min(B, 4)) - 1)
            v = max(v / (1 + (0.06 * own.D) ** 2), min(v, hopeless))
        else:
            v *= chi
        c = own.c or (self.C / self.N if self.N else self.first_cost)
        if r > 1:
            c /= min(1 + phi / 4, 1 + self.typical * (sqrt(r) - 1))
        return v / (c * (1 + 0.35 * waiting**2 / (waiting**2 + 30**2)))

    def observe(self, i, reward, cost):
        own, o = self.operators[i], float(reward > 0)
        _, W, r, a, b, _, kappa, phi = self.prior(i)
        first = not self.u
        if not self.T:
            self.first_cost = cost
        if o:
            self.u = self.u or reward / sqrt(r)
            g = reward / self.u
            e = log((g / sqrt(r) + 0.22) / 1.22)

        own.t = self.T
        for h in self.hypotheses:
            fade = (a + b) / (a + b + phi * (h.s[i] + h.f[i]))
            h.s[i], h.f[i] = h.s[i] * fade, h.f[i] * fade
            fade = kappa / (kappa + phi * h.n[i])
            h.n[i], h.z[i], h.y[i] = h.n[i] * fade, h.z[i] * fade, h.y[i] * fade
            h.p = (h.s[i] + a) / (h.s[i] + h.f[i] + a + b)
            if not o:
                h.w *= 1 - h.p
                h.f[i] += 1
                continue
            n = h.n[i]
            h.delta = e - (h.y[i] - n * log(sqrt(r))) / (n + kappa)
            V = W * (1 + 1 / (n + kappa)) + 0.001
            h.theta = 4 * V / (4 * V + h.delta**2)
            h.w *= h.p * h.theta**2.5 / sqrt(V)
            h.j = n / (n + kappa)
            h.sample = 1.5 * h.theta * h.delta**2 / (1 + 1 / (n + kappa))
            h.s[i] += 1
            h.n[i] += 1
            h.z[i] += g
            h.y[i] += e + log(sqrt(r))
            h.age += 1
        total = sum(h.w for h in self.hypotheses)
        for h in self.hypotheses:
            h.w /= total
        drifting = self.hypotheses[0]
        drifting.f = [f * (1 - 0.07 * (o - drifting.p)) for f in drifting.f]

        if o:
            self.after_success(own, e, first)
        else:
            own.D += own.rho
        self.pass_time()

        if o:
            recent = self.S, self.F, self.C, self.N
            self.S, self.F, self.C, self.N = (x * (1 - 1 / 120) for x in recent)
        own.tries += 1
        own.n_c = min(own.n_c / (1 + 4 * phi * own.n_c) + 1, 64)
        own.c += (cost - own.c) / own.n_c
        self.S, self.F = self.S + o, self.F + 1 - o
        if own.tries > 1:
            self.C, self.N = self.C + cost, self.N + 1

    def after_success(self, own, e, first):
        hypotheses, drifting = self.hypotheses, self.hypotheses[0]
        J = sum(h.w * h.j**2 for h in hypotheses)
        if not first:
            own.n_d = min(own.n_d + 1, 10)
            own.d += (min(e**2, 16) - own.d) / own.n_d
            if J > 1e-9:
                self.n_nu += J * (1 - self.n_nu / 40)
                samples = sum(h.w * h.j**2 * h.sample for h in hypotheses)
                self.nu += (samples - J * self.nu) / self.n_nu
        self.n_u = min(self.n_u + 1, 9)
        step = e / self.n_u
        self.u *= exp(step)
        gamma = 0.3 * drifting.j * drifting.theta * drifting.delta
        for h, shift in [(drifting, gamma)] + [(h, -step) for h in hypotheses]:
            h.z = [z * exp(shift) for z in h.z]
            h.y = [y + shift * n for y, n in zip(h.y, h.n, strict=True)]
        for other in self.operators:
            other.D *= 0.995
        own.D, own.rho = 0.0, sum(h.w * h.p for h in hypotheses)

    def pass_time(self):
        hypotheses, typical = self.hypotheses, self.typical
        steady = hypotheses[1:]
        self.T += typical
        for h in steady:
            h.age += typical
        heaviest = max(steady, key=lambda h: h.w)
        heaviest.pour(0.00015 * typical * heaviest.w, hypotheses[0])

        born = changes = 0.0
        for h in hypotheses:
            given = h.w * typical * (h.k + 1.3) / (self.T + 1.3 / 0.03)
            h.w -= given
            born += given
            changes += given * (h.k + 1)
        youngest = min(steady, key=lambda h: h.age)
        if youngest.age < 0.25:
            youngest.k = (youngest.w * youngest.k + changes) / (youngest.w + born)
            youngest.w += born
            return

        def loss(pair):
            one, other = (hypotheses[h] for h in pair)
            apart = (one.age - other.age) / (one.age + other.age)
            return one.w * other.w / (one.w + other.w + TINY) * apart**2

        low, high = min(combinations(range(1, 10), 2), key=loss)
        hypotheses[high].pour(hypotheses[high].w, hypotheses[low])
        hypotheses[high] = Hypothesis(self.K, born, changes / born)
