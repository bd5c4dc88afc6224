"""Says what parts cost, from the user's price list or else from our estimates."""
