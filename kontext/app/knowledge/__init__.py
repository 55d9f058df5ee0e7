"""Gathering a checkout's knowledge, from its working tree or from any commit."""
