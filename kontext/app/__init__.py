"""Use cases: gather through adapters, decide in the domain, perform through adapters."""
