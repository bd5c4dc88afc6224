"""The page that `simulate --packets` and `tune` write with `--html`."""
