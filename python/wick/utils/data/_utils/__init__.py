"""The parts of `DataLoader`."""
