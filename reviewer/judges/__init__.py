"""What says how two texts relate: rules, or a model."""
