"""Finding formulas for a table with nothing to tune: the compiled search, and scikit-learn's estimators."""
