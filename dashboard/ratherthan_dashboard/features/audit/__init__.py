"""The Audit page: does this happen to everyone?"""
