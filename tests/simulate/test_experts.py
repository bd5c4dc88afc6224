"""Mixture-of-experts traffic, against tokens drawn one by one and against DeepEP's measurements."""

from collections import Counter

import numpy as np
import pytest
from support import design
from support.deepep import PUBLISHED, as_deepep_counts, our_exchanges

from fabricdesign.intent.experts import experts_of
from fabricdesign.intent.schema import Workload
from fabricdesign.simulate.expert_traffic import ExpertGroups, Forwarding
from fabricdesign.simulate.training import training_estimate
from fabricdesign.simulate.training_jobs import TrainingJobs
from fabricdesign.simulate.training_text import training_rows
from fabricdesign.simulate.transformer import step_of
from fabricdesign.simulation import Scenario

JOB = {"parameters": "671B", "tokens_per_step": "4M", "gpu_tflops": 500}
DEEPSEEK_V3 = JOB | {"active_parameters": "37B", "layers": 61, "expert_layers": 58, "hidden_size": 7168}
ONE_OF_16 = {"expert_parallel": 16, "experts": 16, "experts_per_token": 1, "active_parameters": "60B"}
GOODPUT_BYTES_PER_S = 392.15e9 / 8
TOKENS = 20_000
HOT_RANK = 1


def built(workload, **keys):
    return design(**{"gpus": 128, "routing": {"overlay": "none"}, "workload": DEEPSEEK_V3 | workload} | keys)


def exchanges(cluster, **scenario):
    step = training_estimate(cluster, Scenario(load_balancing="spray", trials=1, **scenario)).step
    return {exchange.name: exchange for exchange in step.exchanges}


def drawn_ranks(experts, node_of_rank):
    """Gate tokens by random scores: keep the nodes with the best top score, then the best experts in those."""
    random = np.random.default_rng(0)
    scores = random.random((TOKENS, experts.count))
    hot_expert = HOT_RANK * experts.per_gpu
    mean_load = experts.per_token / experts.count
    scores[random.random(TOKENS) < (experts.skew - 1) * mean_load / (1 - mean_load), hot_expert] = 2
    node_of_expert = np.repeat(node_of_rank, experts.per_gpu)
    top_scores = np.stack([scores[:, node_of_expert == node].max(axis=1) for node in np.unique(node_of_rank)], axis=1)
    is_kept = np.argsort(np.argsort(-top_scores)) < (experts.nodes_per_token or len(node_of_rank))
    chosen = np.argsort(-scores * is_kept[:, node_of_expert])[:, : experts.per_token]
    assert (chosen == hot_expert).sum() / TOKENS / mean_load == pytest.approx(experts.skew, rel=0.05)
    return chosen // experts.per_gpu


def hops_of_token(forwarding, sender, ranks, node_of_rank, to_experts):
    """List each (from, to) that a token takes to its experts, or that its results take back."""

    def peer(rank, in_node_of):
        members = [other for other, node in enumerate(node_of_rank) if node == node_of_rank[in_node_of]]
        return members[(rank - node_of_rank.index(node_of_rank[rank])) % len(members)]

    if forwarding is Forwarding.PER_EXPERT_ON_RAIL:
        ends = [(sender, rank) if to_experts else (rank, sender) for rank in ranks]
        return [hop for start, end in ends for hop in ((start, peer(end, start)), (peer(end, start), end))]
    hops = [(sender, rank) for rank in ranks]
    if forwarding is Forwarding.PER_NODE:
        hops = [hop for rank in ranks for hop in ((sender, peer(sender, rank)), (peer(sender, rank), rank))]
    if forwarding is not Forwarding.PER_EXPERT:
        hops = set(hops)
    return hops if to_experts else [(end, start) for start, end in hops]


@pytest.mark.parametrize("forwarding", Forwarding)
@pytest.mark.parametrize(
    ("node_of_rank", "keys"),
    [
        ([0, 0, 1, 1, 2, 2], {"experts": 24, "experts_per_token": 3}),
        ([0, 0, 1, 1, 2, 2], {"experts": 12, "experts_per_token": 3, "nodes_per_token": 2, "expert_skew": 3}),
        ([0, 0, 1, 1, 2, 2], {"experts": 12, "experts_per_token": 3, "nodes_per_token": 1, "expert_skew": 2}),
        ([0, 0, 0, 1, 2, 2], {"experts": 12, "experts_per_token": 3, "expert_skew": 2}),
    ],
)
def test_volumes_are_those_of_tokens_drawn_one_by_one(node_of_rank, keys, forwarding):
    ranks = range(len(node_of_rank))
    experts = experts_of(Workload(**JOB, expert_parallel=len(ranks), **keys))
    draws = Counter(map(tuple, np.sort(drawn_ranks(experts, node_of_rank)).tolist()))
    groups = ExpertGroups(experts, np.array(node_of_rank), np.array([HOT_RANK]))
    same_node = np.equal.outer(node_of_rank, node_of_rank)
    for ours, to_experts in zip(groups.dispatch_and_combine(forwarding), (True, False), strict=True):
        counted = np.zeros(same_node.shape)
        for chosen, count in draws.items():
            for sender in ranks:
                for hop in hops_of_token(forwarding, sender, chosen, node_of_rank, to_experts):
                    counted[hop] += count / TOKENS
        np.fill_diagonal(counted, 0)
        on_network = np.zeros(same_node.shape)
        np.add.at(on_network, (ours.ranks.source, ours.ranks.destination), ours.tokens)
        assert on_network == pytest.approx(counted * ~same_node, rel=0.04)
        inside = counted * same_node
        assert ours.scale_up_tokens == pytest.approx(max(*inside.sum(axis=0), *inside.sum(axis=1)), rel=0.04)


def test_a_deepseek_v3_token_reaches_as_many_nodes_as_drawn():
    experts = experts_of(Workload(**JOB, expert_parallel=64, nodes_per_token=4))
    node_of_rank = np.arange(64) // 8
    nodes = np.sort(node_of_rank[drawn_ranks(experts, node_of_rank)])
    other_nodes = (np.diff(nodes, prepend=0) > 0).sum() / TOKENS
    dispatch, _ = ExpertGroups(experts, node_of_rank, np.array([0])).dispatch_and_combine(Forwarding.PER_NODE)
    assert dispatch.tokens.sum() / 64 == pytest.approx(other_nodes, rel=0.005)


@pytest.mark.parametrize("benchmark_row", PUBLISHED, ids=lambda row: f"{row.version}-{row.gpus}")
def test_deepep_measures_a_little_less_than_the_links_allow(benchmark_row):
    published = (benchmark_row.dispatch_gb_per_s, benchmark_row.combine_gb_per_s)
    for exchange, gb_per_s in zip(our_exchanges(benchmark_row), published, strict=True):
        assert 0.75 < gb_per_s / as_deepep_counts(exchange, benchmark_row.gpus) < 1


def test_deepseek_v3_has_the_experts_and_compute_of_its_paper():
    step = step_of(
        Workload(**DEEPSEEK_V3, tensor_parallel=1, pipeline_parallel=16, data_parallel=128, expert_parallel=64)
    )
    # An expert is three matrices of 7,168 x 2,048, and a GPU holds four in each of its layers.
    assert step.expert.gradient_bytes == pytest.approx(58 / 16 * 4 * 3 * 7168 * 2048 * 2, rel=0.002)
    assert step.data_bytes == pytest.approx((671e9 - 58 * 256 * 3 * 7168 * 2048) / 16 * 2, rel=0.04)
    assert step.compute_s == pytest.approx(6 * 37e9 * 4e6 / 2048 / 500e12)


def test_all_to_alls_worked_by_hand():
    found = exchanges(built(ONE_OF_16 | {"dispatch_bytes": 1}))
    # Half of the tokens leave their server, forward and backward in each layer.
    tokens = 4e6 / 128 * 58 * 2 / 2
    assert found["dispatch"].network_s == pytest.approx(tokens * (7168 + 56 * 4) / GOODPUT_BYTES_PER_S, rel=1e-4)
    assert found["combine"].network_s == pytest.approx(tokens * 7168 * 2 / GOODPUT_BYTES_PER_S, rel=1e-4)


def test_a_hot_expert_slows_its_group_by_its_load():
    even = exchanges(built(ONE_OF_16), rail_local=False)
    skewed = exchanges(built(ONE_OF_16 | {"expert_skew": 3}), rail_local=False)
    for name in ("dispatch", "combine"):
        assert skewed[name].network_s == pytest.approx(3 * even[name].network_s)
        assert skewed[name].line_rate_s == pytest.approx(skewed[name].network_s)


def test_experts_within_a_server_stay_off_the_network():
    dispatch = exchanges(built({"expert_parallel": 8}))["dispatch"]
    assert dispatch.network_s == 0
    assert dispatch.scale_up_s > 0


@pytest.mark.parametrize("tensor", [1, 4])
def test_expert_gradients_go_only_to_copies_of_the_same_expert(tensor):
    jobs = TrainingJobs.of(
        built({"expert_parallel": 32, "pipeline_parallel": 2, "tensor_parallel": tensor}), Scenario()
    )
    traffic = {exchange.name: exchange for exchange in jobs.traffic(0)}
    # The GPUs are two copies of two stages of 32.
    pairs = traffic["expert-data"].pairs
    assert sorted(zip(pairs.source, pairs.destination, strict=True)) == [(gpu, (gpu + 64) % 128) for gpu in range(128)]
    assert traffic["expert-data"].call_bytes == pytest.approx(jobs.steps[0].expert.gradient_bytes)
    assert (traffic["data"].pairs.source // 32 % 2 == traffic["data"].pairs.destination // 32 % 2).all()
    assert (abs(traffic["pipeline"].pairs.source - traffic["pipeline"].pairs.destination) == 32).all()


@pytest.mark.parametrize("token_copies", ["per-node", "per-expert"])
@pytest.mark.parametrize("expert_parallel", [12, 64])
def test_experts_run_on_rails_alone(expert_parallel, token_copies):
    cluster = built({"expert_parallel": expert_parallel, "token_copies": token_copies}, topology={"style": "rail-only"})
    jobs = TrainingJobs.of(cluster, Scenario())
    rail = jobs.simulator.gpus.rail
    for exchange in jobs.traffic(0):
        assert (rail[exchange.pairs.source] == rail[exchange.pairs.destination]).all()
    training = training_estimate(cluster, Scenario(trials=1))
    assert training.step.wait_share > 0
    assert any("don't line up" in note for note in training.notes) == (expert_parallel == 12)


def test_line_rate_counts_the_nics_that_data_is_handed_to():
    combine = exchanges(built({"expert_parallel": 3, "expert_skew": 2}), rail_local=True)["combine"]
    assert combine.network_s == pytest.approx(combine.line_rate_s)


def test_expert_parallel_alone_is_enough():
    rows = dict(training_rows(training_estimate(design(gpus=128, workload=JOB | {"expert_parallel": 64}), Scenario())))
    assert "tensor 1 x pipeline 1 x data 128, with experts over 64" in rows["Training"]
    assert {"Dispatch", "Combine", "Expert-data"} <= set(rows)
