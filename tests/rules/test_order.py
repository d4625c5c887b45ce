from random import Random

from hypothesis import given
from hypothesis import strategies as st

from podfit.engine.fitter import Fitter
from podfit.kube.inventory import Inventory
from podfit.rules.order import stages_for
from support.manifests import profile_of
from support.random_cases import random_pod, random_profile


@given(st.integers(0, 10**6))
def test_rules_that_share_a_stage_do_as_they_would_one_after_another(seed):
    profile, pod = profile_of(random_profile(Random(seed))), random_pod(Random(seed))
    staged, in_turn = Fitter(profile, Inventory.of()), Fitter(profile, Inventory.of())
    in_turn._stages = [[rule] for stage in stages_for(profile.used) for rule in stage]
    one, other = staged.fit(pod), in_turn.fit(pod)
    assert repr(one.after) == repr(other.after)
    assert (one.changes(), one.notices, one.sightings) == (
        other.changes(),
        other.notices,
        other.sightings,
    )
