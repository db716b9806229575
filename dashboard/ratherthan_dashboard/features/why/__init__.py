"""The Why page: why this outcome rather than that one?"""
