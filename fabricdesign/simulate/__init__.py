"""The `simulate` command: throughput, collectives, failures and training time."""
