"""The compiled parts. They make a given number of steps, and know nothing of clocks, budgets or files."""
