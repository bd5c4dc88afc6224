"""What parts cost: our estimates, and the user's price list."""
