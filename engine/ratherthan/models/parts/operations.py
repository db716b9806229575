"""The operations of a circuit. Each has its bounds in `search/bounds/layers.py`."""

# The numbers of a layer of SOURCE come from the user's columns. RADIAL sums Gaussian kernels.
SOURCE, CONSTANT, DENSE, TREES, RADIAL = range(5)
# Of one number. POWER is a whole one from 2, and CURVE joins points by straight lines.
RELU, ABS, TANH, LOGISTIC, EXP, LOG, SQRT, POWER, CURVE = range(5, 14)
# Of two numbers.
ADD, MULTIPLY, DIVIDE, MAXIMUM = range(14, 18)
# These give 0 or 1. CHOOSE gives its first input where its third is 1, and else its second.
LESS, LESS_OR_EQUAL, IS_BLANK, CHOOSE = range(18, 22)
