"""The stages after ranking: those that need clusters first, or that must hold for any model. Each takes an Editor."""
