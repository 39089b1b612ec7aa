"""A counter that needs no training, for benchmarks and tests."""

#: Objects minus holes, with pixels joined to their 4 neighbours and along the NE-SW diagonal.
EULER_WEIGHTS = tuple({0: 1, 1: -1, 2: -1, 3: -1, 17: 1, 21: 1}.get(j, 0) for j in range(25))
