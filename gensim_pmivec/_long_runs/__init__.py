"""What checkpoints need beyond saving: knowing a corpus again, and going on with a run."""
