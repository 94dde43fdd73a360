"""R-hat and effective sample size of one quantity traced by several chains.

Both are the rank-normalised, split-chain forms of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021).
`draws` is chains x draws. The answer is NaN for a quantity that never changes, or with under four draws a chain.
"""

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata


def r_hat(draws: np.ndarray) -> float:
    """Compare the spread between half-chains with that within them, in location and in scale. Near 1 they agree."""
    if not _informative(draws):
        return np.nan
    halves = _halves(draws)
    folded = np.abs(halves - np.median(halves))
    variances = [_variances(_normal_scores(values)) for values in (halves, folded)]
    with np.errstate(divide="ignore", invalid="ignore"):  # Chains stuck at different values give infinity.
        return float(np.sqrt(np.nanmax([pooled / within for within, pooled in variances])))


def effective_sample_size(draws: np.ndarray) -> float:
    """Return the number of independent draws that would locate the centre of the distribution as well as these."""
    if not _informative(draws):
        return np.nan
    scores = _normal_scores(_halves(draws))
    length = scores.shape[1]
    within, pooled = _variances(scores)
    power = np.abs(np.fft.rfft(scores - scores.mean(axis=1, keepdims=True), 2 * length)) ** 2
    covariance = np.fft.irfft(power.mean(axis=0))[:length] / length
    correlation = 1 - (within - covariance) / pooled
    correlation[0] = 1
    # Geyer's rule: the sums of neighbouring lags are positive and falling, and whatever breaks that is noise.
    pairs = correlation[: length - length % 2].reshape(-1, 2).sum(axis=1)
    time = 2 * np.minimum.accumulate(pairs).clip(min=0).sum() - 1
    return float(scores.size / max(time, 1 / np.log10(scores.size)))


def _informative(draws: np.ndarray) -> bool:
    return draws.shape[1] >= 4 and bool(np.ptp(_halves(draws)) > 0)


def _halves(draws: np.ndarray) -> np.ndarray:
    half = draws.shape[1] // 2
    return np.vstack([draws[:, :half], draws[:, -half:]])


def _normal_scores(draws: np.ndarray) -> np.ndarray:
    return ndtri((rankdata(draws).reshape(draws.shape) - 3 / 8) / (draws.size + 1 / 4))


def _variances(draws: np.ndarray) -> tuple[float, float]:
    """Return the mean variance within a chain, and the estimate that adds the variance between chains."""
    within = draws.var(axis=1, ddof=1).mean()
    return within, within * (1 - 1 / draws.shape[1]) + draws.mean(axis=1).var(ddof=1)
