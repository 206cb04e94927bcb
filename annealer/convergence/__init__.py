"""Whether a schedule converges: exact laws, theorems, and a test of the driver against them."""
