import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support import design

from fabricdesign import IntentError
from fabricdesign.compiler.lossless.qos import qos_policy
from fabricdesign.intent.schema import Lossless


def test_the_default_policy():
    policy = qos_policy(Lossless(), ())
    assert {dscp: queue for dscp, queue in enumerate(policy.class_by_dscp) if queue} == {26: 3, 48: 6, 56: 7}
    assert (policy.strict_classes, policy.weights) == ((6, 7), ((0, 10), (3, 90)))


@given(st.integers(1, 63), st.integers(1, 5), st.integers(1, 63))
def test_only_roce_is_lossless_and_cnps_overtake_it(dscp, priority, cnp_dscp):
    assume(dscp not in (cnp_dscp, 48, 56))
    policy = qos_policy(Lossless(dscp=dscp, priority=priority, cnp_dscp=cnp_dscp), ())
    assert [code for code, queue in enumerate(policy.class_by_dscp) if queue == priority] == [dscp]
    assert policy.class_by_dscp[cnp_dscp] in policy.strict_classes
    assert set(policy.class_by_dscp) <= {*policy.strict_classes, *dict(policy.weights)}


@pytest.mark.parametrize("dscp", [48, 56])
def test_roce_may_not_take_the_dscp_of_control_traffic(dscp):
    with pytest.raises(IntentError, match=f"lossless.dscp: {dscp} is .* must not be paused"):
        design(lossless={"dscp": dscp, "cnp_dscp": 46})
