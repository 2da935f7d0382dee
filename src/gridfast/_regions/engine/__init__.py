"""The one engine behind `partition`, `grow` and `rebalance`."""
