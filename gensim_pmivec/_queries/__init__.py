"""What a trained model answers. Each feature is one module, which sees only the state."""
