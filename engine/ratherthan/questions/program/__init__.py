"""A question as a counterfactual intervention program for clingo, after Bertossi."""
