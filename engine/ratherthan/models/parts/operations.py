"""The operations of a circuit. Each has its bounds in `search/bounds/layers.py`."""

# The numbers of a layer of SOURCE come from the user's columns.
SOURCE, CONSTANT, DENSE, TREES = range(4)
# Of one number. POWER is a whole one from 2, and CURVE joins points by straight lines.
RELU, ABS, TANH, LOGISTIC, EXP, LOG, SQRT, POWER, CURVE = range(4, 13)
# Of two numbers.
ADD, MULTIPLY, DIVIDE, MAXIMUM = range(13, 17)
# These give 0 or 1. CHOOSE gives its first input where its third is 1, and else its second.
LESS, LESS_OR_EQUAL, IS_BLANK, CHOOSE = range(17, 21)
