"""The 95% interval of a mean."""

Z_95 = 1.959964


def t_95(samples: float) -> float:
    """Student's t, by its series in z. The last term makes up for that with very few samples."""
    z, freedom = Z_95, max(samples - 1, 1)
    series = (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    return z + series + 2.6 / freedom**3 + 2.95 / freedom**4


def mean_interval(
    mean: float, *, error: float, samples: float, within: tuple[float, float]
) -> tuple[float, float]:
    """Given its standard error, and the least and the most that a sample can be.

    If those two are equal, no score has varied yet, and a sample is taken to vary by one point.
    """
    if within[0] == within[1]:
        within = mean - 1, mean + 1
    if samples > 1.5 and error > 1e-9 * (within[1] - within[0]):
        low, high = mean - t_95(samples) * error, mean + t_95(samples) * error
    else:
        # Samples that all agree show no spread, yet this share of an extreme could be missed.
        missed = 1 - 0.05 ** (1 / samples)
        low, high = (mean + (end - mean) * missed for end in within)
    return min(mean, float(f"{low:.10g}")), max(mean, float(f"{high:.10g}"))
