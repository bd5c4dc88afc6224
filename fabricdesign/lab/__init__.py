"""Boots a design on real routing software, and compares what it does with what we predict.

`run.run_lab` is the command. It hands an Ethernet design to `ethernet`, which runs FRR, and an InfiniBand design to
`infiniband`, which runs ibsim and OpenSM. Both run their programs in a `sandbox`, apart from the machine's network.
"""
