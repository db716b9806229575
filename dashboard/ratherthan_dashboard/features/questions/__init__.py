"""The Questions page: is there a way that…? Does every way…?"""
