"""A side layer, such as a height model, counts as far as it helps to predict left-out labels."""

from __future__ import annotations

import numpy as np

from ...features.views import View, mixed_view
from ..evidence import Labelled, Pool
from .cross_validation import leave_out, odds_by_error

# The shares of the variance that a layer may take, and their odds before any label is seen.
_SHARES = (0.0, 0.1, 0.3, 0.6)
_ODDS = (1.0, 0.9, 0.75, 0.55)


def with_side_layers(view: View, labelled: Labelled, pool: Pool) -> tuple[View, dict[str, float]]:
    """The `view` with the pool's side layers, and the share that each took when it joined."""
    shares = {}
    sample = pool.channels.T
    for name, side in pool.side_views.items():
        trials = [leave_out(labelled.seen_in(mixed_view(view, side, s, sample))) for s in _SHARES]
        odds = odds_by_error(trials) * _ODDS
        # Even a small share of an idle layer harms, so the likeliest is taken, and no mean.
        shares[name] = _SHARES[int(np.argmax(odds))]
        view = mixed_view(view, side, shares[name], sample)
    return view, shares
