"""Problems: callables from an individual to a fitness, which can also evaluate whole batches."""
