"""The store of best outputs in `results/`. Reading never changes it; it is mended when it is written to."""
