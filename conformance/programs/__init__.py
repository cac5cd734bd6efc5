"""Scripts that use an application as its users do, and check what it computes."""
