"""What every run shares, whatever its puzzle: the problem, the strategy, the budget and the driver."""
