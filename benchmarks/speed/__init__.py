"""Training time, memory and quality, beside other trainers."""
