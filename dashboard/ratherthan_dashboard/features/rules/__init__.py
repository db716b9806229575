"""The Rules page: which changes make sense?"""
