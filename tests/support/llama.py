"""Our estimate for Llama 3 405B beside Meta's figures (arXiv:2407.21783, tables 4 and 5)."""

import fabricdesign
from fabricdesign.simulate.reliability import HOURS_A_MONTH, daly_interval_s, useful_share
from fabricdesign.simulate.training import training_estimate
from fabricdesign.simulation import Scenario
from support import ROOT


def llama_rows():
    design = fabricdesign.load(ROOT / "designs" / "llama3-405b-16384.yaml")
    training = training_estimate(design, Scenario())
    step = training.step
    failures = training.reliability
    months = 54 * 24 / HOURS_A_MONTH
    network_causes = [cause for cause in failures.causes if cause.name != "servers"]
    stops = months * sum(cause.interruptions_per_month for cause in network_causes)
    survived = months * sum(cause.survived_per_month for cause in network_causes)
    their_mtbf_s = 54 * 86_400 / 419
    interval_s = daly_interval_s(failures.checkpoint_s, their_mtbf_s)
    at_their_rate = useful_share(interval_s, failures.checkpoint_s, failures.restart_s, their_mtbf_s)
    return [
        ("TFLOPs a GPU", 400, f"{step.tflops_per_gpu:.0f}"),
        ("Waiting on the network", "", f"{step.wait_share:.0%}; {step.line_rate_wait_share:.0%} at line rate"),
        ("Unplanned interruptions in 54 days", 419, f"{months * failures.interruptions_per_month:.0f}"),
        ("Of those, by a switch or cable", 35, f"{stops:.0f}; another {survived:.0f} failures are routed around"),
        ("Useful time", "over 90%", f"{failures.useful_share:.0%}; {at_their_rate:.0%} with Meta's 419"),
    ]
