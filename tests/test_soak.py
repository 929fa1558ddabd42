"""A short run of scripts/prove/soak.py."""

import pytest

from scripts.prove.soak import leaks, soak
from tests.scenario import Tally


@pytest.mark.slow
def test_every_turn_is_answered_once_and_nothing_leaks_while_both_servers_misbehave():
    censuses = soak(400, seed=1, tally=(tally := Tally()))
    assert not tally.faults and tally["starts"] == 1
    assert {"Telegram", "provider"} <= {name.partition(" ")[0] for name in tally}
    assert not leaks(*censuses), censuses
