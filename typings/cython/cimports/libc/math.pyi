from math import acos as acos
from math import copysign as copysign
from math import cos as cos
from math import exp as exp
from math import fabs as fabs
from math import isfinite as isfinite
from math import isnan as isnan
from math import log as log
from math import log1p as log1p
from math import pow as pow
from math import sqrt as sqrt

INFINITY: float
NAN: float

def ceil(x: float) -> float: ...
def floor(x: float) -> float: ...
def rint(x: float) -> float: ...
def frexp(x: float, exponent: object) -> float: ...
def ldexp(x: float, exponent: int) -> float: ...
