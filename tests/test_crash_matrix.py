"""Kill the real process around each journal commit of each kind of work, and at random moments."""

import pytest

from scripts.prove.kills import at_every_commit, at_random, first_start
from tests.scenario import ACTS, Tally

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


@pytest.mark.parametrize("act", [first_start, *ACTS])
def test_a_kill_at_any_commit_loses_and_repeats_nothing(act):
    at_every_commit([act], tally := Tally())
    assert not tally.faults
    assert tally["kills"] > 10


def test_kills_at_random_moments_lose_and_repeat_nothing():
    at_random(10, seed=1, tally=(tally := Tally()))
    assert not tally.faults
