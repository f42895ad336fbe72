"""The model as plain values. It imports NumPy alone; docs/model.md has the formulas."""
