"""Exact search of linear models and naive Bayes.

Each column adds a score to each class, read through the pipeline's own `transform`. `search.sets`
lists candidate sets. Boxes of positions are then halved, bounded by the sums of each column's
extremes. Gaussian naive Bayes is held as parabolas.
"""
