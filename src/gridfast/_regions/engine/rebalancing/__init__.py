"""`rebalance`'s driver, and the flow that it plans and carries."""
