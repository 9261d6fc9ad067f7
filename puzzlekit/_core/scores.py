"""Points for closing part of a gap."""


def points(gap_before: int, gap_after: int) -> float:
    """The contest's score out of 10."""
    return 10 * (gap_before - gap_after) / gap_before if gap_before else 10.0


def format_score(value: float, decimals: int = 2, *, out_of: float = 10) -> str:
    """A score as text. Only a perfect score reads as one: 9.999 gives 9.99."""
    return f"{value if value >= out_of else min(value, out_of - 10**-decimals):.{decimals}f}"
