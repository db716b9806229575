"""Testing a proposed cause or explanation against the definitions as Miller prints them.

Unlike the questions, nothing here rewrites a statement or keeps a variable from being cited.
"""
