"""Questions about a row's counterfactuals as a whole: Bertossi's brave and cautious queries."""
