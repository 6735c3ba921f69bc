"""The cache, spend and retries between judges and models."""
