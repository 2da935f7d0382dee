"""How much weight should cross each border."""
