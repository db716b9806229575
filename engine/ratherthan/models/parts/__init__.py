"""Read a model that is made of parts, such as a network or a vote, as one `Circuit`.

`steps` follows the columns through a pipeline, and `estimators` adds what decides. To add a part,
write it in the circuit's operations, and list it in the table of one of those two.
"""
